"""The demo's stand-in for a coding agent. It adds a word to one line, if the hook lets it."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

FEATURES = "src/features.py"
_THINKING = 3


def main(prompt: str) -> None:
    file, (feature,) = Path(FEATURES).resolve(), re.findall(r"Switch on (\w+)", prompt)
    old = file.read_text()
    new = old.replace("]", f'"{feature}", ]')
    arguments = {"file_path": str(file), "old_string": old, "new_string": new}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": arguments}
    hook = (sys.executable, "-P", "-m", "brain", "agent", "hook")
    if subprocess.run(hook, input=json.dumps(event), text=True, check=False).returncode == 0:
        file.write_text(new)
        time.sleep(_THINKING)
        subprocess.run(("git", "commit", "-qam", f"Switch on {feature}"), check=True)


if __name__ == "__main__":
    main(sys.stdin.read())
