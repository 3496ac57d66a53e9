"""What the git hooks run. This is the commit path: every import here costs every commit."""

import os
import sys

from brain.core.errors import BadInput, explain
from brain.core.findings import ERROR, Finding, has_error, labelled_lines, runnable_from
from brain.git import diffs
from brain.git.repository import Repository
from brain.tools.vocabulary import vocabulary

_MOST_FINDINGS = 20
_REFUSABLE = {"pre-commit": "commit", "pre-merge-commit": "merge", "pre-push": "push"}


def main() -> int:
    hook, *arguments = sys.argv[1:] or [""]
    if token := os.environ.get("BRAIN_HOOK_PROBE"):
        print(token, flush=True)
        return 1  # ends the hook before the user's own lines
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
    if hook in ("pre-commit", "pre-merge-commit"):
        return _check_commit(Repository())

    from brain.cli import later_hooks

    if hook not in later_hooks.HOOKS:
        raise BadInput("usage", f"there is no hook {hook!r}", "Git runs this command; use `brain`.")
    return later_hooks.HOOKS[hook](arguments)


def _check_commit(repo: Repository) -> list[Finding]:
    repo.warm_up()
    diffs.anticipate_staged(repo)

    from brain.gate.committing import check_commit  # only now, so that git works meanwhile

    return check_commit(repo, vocabulary)


def _report(findings: list[Finding], refused: str | None) -> None:
    if not findings:
        return
    findings = runnable_from(os.environ.get("GIT_PREFIX", ""), findings)
    ordered = sorted(findings, key=lambda finding: finding.severity != ERROR)
    lines = [f"git-brain: {refused} refused" if refused else "git-brain:"]
    lines += [f"  {label}: {text}" for label, text in labelled_lines(ordered[:_MOST_FINDINGS])]
    if len(ordered) > _MOST_FINDINGS:
        lines.append(f"  ... and {len(ordered) - _MOST_FINDINGS:,} more")
    print("\n".join(lines), file=sys.stderr, flush=True)
