"""What the git hooks run when the shell cannot settle it. A commit pays for every import here."""

import os
import sys

from brain.core.errors import explain
from brain.core.findings import ERROR, Finding, has_error, labelled_lines, runnable_from
from brain.git import diffs
from brain.git.process import exit_codes_kept
from brain.git.repository import Repository

_MOST_LINES = 30
_GATES = {"pre-commit": "commit", "commit-msg": "commit", "pre-merge-commit": "merge"}
_REFUSABLE = {**_GATES, "pre-push": "push"}


def main() -> int:
    hook, *arguments = sys.argv[1:] or [""]
    if token := os.environ.get("BRAIN_HOOK_PROBE"):
        print(token, flush=True)
        return 1  # ends the hook before the user's own lines
    with exit_codes_kept():
        return run_hook(hook, arguments)


def run_hook(hook: str, arguments: list[str]) -> int:
    try:
        findings = _run(hook, arguments)
        status = int(has_error(findings))
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("BRAIN_DEBUG"):
            raise
        failure = explain(error)
        findings, status = failure.findings, failure.exit_code
    _report(findings, _REFUSABLE.get(hook) if status else None)
    return 0 if hook.startswith("post-") else status


def _run(hook: str, arguments: list[str]) -> list[Finding]:
    # Each of the two needs packages that the other does not.
    if hook in _GATES:
        repo = Repository(offline=True)
        repo.begin_reading_config()  # git works while Python imports
        diffs.begin_reading_staged(repo)
        repo.objects.hold_still()

        from brain.cli import commit_hook

        return commit_hook.run(repo)

    from brain.cli import later_hooks

    return later_hooks.run(hook, arguments)


def _report(findings: list[Finding], refused: str | None) -> None:
    if not findings:
        return
    findings = runnable_from(os.environ.get("GIT_PREFIX", ""), findings)
    ordered = sorted(findings, key=lambda finding: finding.severity != ERROR)
    lines = [f"git-brain: {refused} refused" if refused else "git-brain:"]
    lines += [f"  {label}: {text}" for label, text in labelled_lines(ordered, _MOST_LINES)]
    print("\n".join(lines), file=sys.stderr, flush=True)
