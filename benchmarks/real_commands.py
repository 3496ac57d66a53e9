"""Which real shell commands the guard denies an agent that is alone. None is run.

Run as `python -m benchmarks.real_commands FOLDER...`, on checkouts of public agent instructions.
It takes the shell blocks of their Markdown files, and their shell scripts.
"""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.sandbox import sandbox
from brain.agents.adapters import ADAPTERS
from brain.agents.events import BEFORE, ClientEvent
from brain.agents.responding import respond

_BLOCK = r"(?ms)^[ \t]*```(?:sh|bash|shell|zsh)\n(.*?)^[ \t]*```"
_RIGHTLY_DENIED = r"is a human's step|would get round git-brain's checks"
_MOST_WITHOUT_GIT = 300


def commands_under(folder: Path) -> Iterator[str]:
    for file in sorted(folder.rglob("*")):
        if file.suffix in (".md", ".sh") and file.is_file():
            text = file.read_text(errors="replace")
            yield from [text] if file.suffix == ".sh" else re.findall(_BLOCK, text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    found = dict.fromkeys(c for each in parser.parse_args().folders for c in commands_under(each))
    with_git = [command for command in found if re.search(r"\bgit\b", command)]
    others = [command for command in found if command not in with_git]
    others = others[:: len(others) // _MOST_WITHOUT_GIT + 1]
    denials = []
    with sandbox() as box:
        box.run(".", "git", "init", "-q", "clone")
        (box.root / "clone/README.md").write_text("# Service\n")
        for step in ("brain init", "git add -A", "git commit -qm Start", "git worktree add ../own"):
            box.run("clone", *step.split())
        (box.root / "clone/README.md").write_text("Changed, and not committed.\n")
        os.environ.update(box.env)
        os.chdir(box.root / "clone")
        for command in with_git + others:
            event = ClientEvent(BEFORE, "", "alone", tool="Bash", arguments={"command": command})
            if denial := respond(ADAPTERS["claude"], event).denial:
                denials.append(denial)
                lines = re.findall(r"(?im)^.*(?:verify|hook|husky|skip=| -n\b).*", command)
                print(denial.split("\n")[1].strip(), *lines[:3], sep="\n    ")
    wrong = [denial for denial in denials if not re.search(_RIGHTLY_DENIED, denial)]
    print(f"{len(with_git):,} commands with git and {len(others):,} without")
    print(f"{len(denials)} denied, {len(wrong)} of them for another reason than a human or a hook")
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main())
