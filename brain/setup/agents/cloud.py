"""The files through which a cloud agent's machine gets git-brain before the agent starts."""

import json
import re
import textwrap
from typing import NamedTuple

import yaml

from brain.config.agent_hooks import CLAUDE, COMMAND
from brain.github.origins import ActionSource
from brain.setup.agents import json_text

_FOLDER = '"$HOME/.git-brain"'
_FIRST = f"python3 -m venv {_FOLDER}"
_LAST = "{ test ! -e .git || brain install >&2; }"
_SCRIPT = rf"{re.escape(_FIRST)}.*?{re.escape(_LAST)}"
_JOB = "copilot-setup-steps"
_STEP = "- name: Install git-brain\n  run: |\n    {}\n"
_WORKFLOW = f"""\
name: Copilot setup steps

on: workflow_dispatch

jobs:
  {_JOB}:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
"""


def script(source: ActionSource) -> str:
    """It needs no root, and touches none of the project's packages."""
    requirement = f"git-brain[mcp] @ git+https://github.com/{source.repository}@{source.ref}"
    link = f'ln -sf {_FOLDER}/bin/brain "$folder/brain" 2>/dev/null && break'
    steps = (
        _FIRST,
        f"{_FOLDER}/bin/pip install --quiet '{requirement}' >&2",
        f"(IFS=:; for folder in $PATH; do {link}; done)",
        _LAST,
    )
    return " && ".join(steps)


class ClaudeHook(NamedTuple):
    """Hooks of one event start together, so this one also gives the briefing."""

    script: str
    path: str = CLAUDE

    def with_ours(self, text: str) -> str:
        command = '[ "$CLAUDE_CODE_REMOTE" = true ] && ! command -v brain >/dev/null || exit 0; '
        handler = {
            "type": "command",
            "command": f"{command}{self.script} && {COMMAND}",
            "timeout": 300,
        }
        if json.dumps(_FIRST)[1:-1] in text:
            return text
        return json_text.added(text, ["hooks", "SessionStart"], {"hooks": [handler]}, as_item=True)

    def without_ours(self, text: str) -> str:
        """It goes with the other hooks."""
        return text


class CursorEnvironment(NamedTuple):
    script: str
    path: str = ".cursor/environment.json"

    def with_ours(self, text: str) -> str:
        if re.search(_SCRIPT, present := self._command(text)):
            return text
        has_key = "install" in json_text.loads(text, allows_comments=True)
        text = json_text.removed(text, ["install"]) if has_key else text
        return json_text.added(text, ["install"], "\n".join(filter(None, [present, self.script])))

    def without_ours(self, text: str) -> str:
        rest = re.sub(rf"\n?{_SCRIPT}", "", present := self._command(text))
        if rest == present:
            return text
        text = json_text.removed(text, ["install"])
        text = json_text.added(text, ["install"], rest) if rest else text
        return "" if text.strip() == "{}" else text

    def _command(self, text: str) -> str:
        settings = json_text.loads(text, allows_comments=True)
        if not (isinstance(settings, dict) and isinstance(settings.get("install", ""), str)):
            raise ValueError("it has another shape than the client expects")
        return str(settings.get("install", ""))


class CopilotSteps(NamedTuple):
    script: str
    path: str = f".github/workflows/{_JOB}.yml"

    def with_ours(self, text: str) -> str:
        if re.search(_SCRIPT, text := text or _WORKFLOW):
            return text
        steps = _steps_in(text)
        newline = "\r\n" if "\r\n" in text else "\n"
        step = textwrap.indent(_STEP.format(self.script), " " * steps.start_mark.column)
        end = steps.end_mark
        place = end.index - end.column if text[end.index :].strip() else len(text)
        above = text[:place] if text[:place].endswith("\n") else text[:place] + newline
        return above + step.replace("\n", newline) + text[place:]

    def without_ours(self, text: str) -> str:
        rest = re.sub(rf" *- name: Install git-brain\s+run: \|\s+{_SCRIPT}\r?\n", "", text)
        return "" if rest == _WORKFLOW != text else rest


Setup = ClaudeHook | CursorEnvironment | CopilotSteps
SETUPS: dict[str, type[Setup]] = {
    "claude": ClaudeHook,
    "copilot": CopilotSteps,
    "cursor": CursorEnvironment,
}


def _steps_in(text: str) -> yaml.Node:
    try:
        node = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None
    for key in ("jobs", _JOB, "steps"):
        pairs = node.value if isinstance(node, yaml.MappingNode) else ()
        node = next((value for name, value in pairs if name.value == key), None)
    if not (isinstance(node, yaml.SequenceNode) and not node.flow_style):
        raise ValueError(f"it has no job `{_JOB}` whose `steps` are listed one below the other")
    return node
