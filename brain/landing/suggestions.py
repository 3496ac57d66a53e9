"""Guessing `landing.test` and `worktrees.setup` from a project's files. Nothing is run."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from brain.config import policy_files
from brain.config.policy import POLICY_FILE
from brain.core.encoding import decode_leniently
from brain.core.text import shell_words
from brain.git import adding
from brain.git.files import CommitFiles, Files
from brain.workspace.workspace import Workspace

_LARGEST = 1024 * 1024


class Commands(NamedTuple):
    test: str = ""
    setup: str = ""


_NODE = {
    "pnpm-lock.yaml": Commands("pnpm test", "pnpm install --frozen-lockfile"),
    "yarn.lock": Commands("yarn test", "yarn install --frozen-lockfile"),
    "bun.lock": Commands("bun run test", "bun install --frozen-lockfile"),
    "package-lock.json": Commands("npm test", "npm ci"),
    "package.json": Commands("npm test", "npm install"),
}
_OTHERS = {
    "uv.lock": Commands("uv run pytest", "uv sync --locked"),
    "poetry.lock": Commands("poetry run pytest", "poetry install"),
    "Cargo.toml": Commands("cargo test"),
    "go.mod": Commands("go test ./..."),
    "gradlew": Commands("./gradlew test"),
    "pom.xml": Commands("mvn --batch-mode test"),
    "mix.exs": Commands("mix test", "mix deps.get"),
    "Gemfile": Commands("bundle exec rake test", "bundle install"),
}
_PYTHON = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "conftest.py")


def suggest_commands(files: Files) -> Commands:
    def has(name: str, pattern: str) -> bool:
        is_small = files.exists(name) and files.size(name) < _LARGEST
        return is_small and bool(re.search(pattern, decode_leniently(files.read(name))))

    found = Commands()
    if has("package.json", r'"test"\s*:\s*"(?!echo \\"Error)'):
        found = _first(_NODE, files.exists)
    found = found if found.test else _first(_OTHERS, files.exists)
    if not found.test and any(map(files.exists, _PYTHON)):
        # Or the tests would import the copy that is installed, and not the candidate.
        found = Commands(f"{'PYTHONPATH=src ' if files.beneath('src/') else ''}python -m pytest")
    return found._replace(test="make test") if has("Makefile", r"(?m)^test\s*:") else found


def as_yaml(command: str) -> str:
    return command if re.fullmatch(r"[\w.][\w ./=-]*", command) else json.dumps(command)


def how_to_set_a_test(workspace: Workspace, target: str) -> str:
    repo = workspace.repo
    path = policy_files.folder_or_default(repo, target) + POLICY_FILE
    if workspace.brain_folder is not None and policy_files.policy_in_work_tree(repo).landing_test:
        approve = f"stages it, runs `brain approve {shell_words(path)}`, commits, and "
        steps = (
            approve if adding.changed_paths(repo, path) and repo.objects.file(target, path) else ""
        )
        return f"This checkout's {path} has one. A human {steps}runs `git push`."
    test = suggest_commands(CommitFiles(repo, target)).test or "./run-tests"
    return (
        f"Add `landing: {{test: {as_yaml(test)}}}` to {path}. A human stages it, runs "
        f"`brain approve {shell_words(path)}`, commits and pushes."
    )


def _first(commands: dict[str, Commands], exists: Callable[[str], bool]) -> Commands:
    return next((each for name, each in commands.items() if exists(name)), Commands())
