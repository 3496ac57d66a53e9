"""init, install, uninstall, doctor, demo"""

import shutil
import tempfile
from argparse import Namespace
from pathlib import Path

from brain.claims import syncing
from brain.claims.workspace import Workspace
from brain.cli import output
from brain.core.errors import BrainError
from brain.core.findings import INFO, WARNING, Finding, has_error
from brain.core.text import counted
from brain.git.repository import Repository
from brain.setup import workflows
from brain.setup.brain_folder import write_brain_folder
from brain.setup.demo import Stage, Step, play
from brain.setup.hooks import installation
from brain.tools.report import Report, Table
from brain.tools.vocabulary import vocabulary

_WORKFLOW_KEPT = Finding(
    "workflow-kept",
    INFO,
    "the workflows exist, and were left as they are",
    "Edit their `uses:` lines, or delete them and run `brain init` again.",
)


def init(args: Namespace) -> Report:
    workspace = Workspace.open()
    typed = args.actions_from
    source = workflows.installed_source() if typed is None else workflows.parse_source(typed)
    findings = installation.install(workspace.repo)
    written = write_brain_folder(workspace)
    workspace = Workspace.open()
    made = workflows.write_workflows(workspace.repo, source, workspace.upstream.branch)
    written += made
    findings += [_WORKFLOW_KEPT] * bool(typed and not made) + workflows.unfinished(
        workspace.repo.root
    )
    body = [*(f"Wrote {path}" for path in written), "Installed the hooks."]
    if written:
        body.append("Commit and push these files. In every other clone, run `brain install`.")
    return Report({"written": written}, body, findings + _first_sync(workspace))


def install(args: Namespace) -> Report:
    workspace = Workspace.open()
    findings = installation.install(workspace.repo) + _first_sync(workspace)
    body = ["Installed the hooks. `brain doctor` proves that they fire."]
    return Report({"hooks": installation.HOOKS}, body, findings)


def uninstall(args: Namespace) -> Report:
    restored = installation.uninstall(Repository())
    body = f"Removed git-brain from {counted(restored, 'hook')}. Claims and files are as they were."
    return Report({"removed": restored}, [body])


def doctor(args: Namespace) -> Report:
    from brain.setup.doctor import examine  # here, since it brings in requests

    checks = examine(Repository(), vocabulary, repair=args.repair)
    findings = [finding for check in checks for finding in check.findings]
    rows = [(c.name, c.result, c.claim if c.result == "ok" else "see below") for c in checks]
    return Report(
        {"checks": [{"name": check.name, "result": check.result} for check in checks]},
        [Table("", ("Check", "Result", ""), rows), *[""] * bool(findings)],
        findings,
        exit_code=int(has_error(findings)),
        findings_are_the_result=True,
    )


def demo(args: Namespace) -> Report:
    steps: list[Step] = []

    def show(item: Step | str) -> None:
        if isinstance(item, Step):
            steps.append(item)
        if "json" not in args:
            _print_scene(item)

    folder = tempfile.mkdtemp(prefix="brain-demo-")
    try:
        play(Stage(Path(folder), show))
    finally:
        if not args.keep:
            shutil.rmtree(folder, ignore_errors=True)
    closing = f"The repositories are in {folder}." if args.keep else "The folder has been removed."
    return Report(
        {"steps": [step._asdict() for step in steps], "folder": folder if args.keep else None},
        ["", f"{closing} To start in your own repository: `brain init`."],
    )


def _first_sync(workspace: Workspace) -> list[Finding]:
    """The hooks are in place by now, so trouble with the ledger is only a warning."""
    try:
        findings = [*workspace.policy.warnings, *syncing.sync_if_reachable(workspace)]
        syncing.signers(workspace)  # a commit cannot ask the remote for them
        return findings
    except BrainError as error:
        return [error.finding._replace(severity=WARNING)]


def _print_scene(item: Step | str) -> None:
    if isinstance(item, str):
        output.say(f"\n{item}", style="bold")
        return
    output.say(item.command, label=f"  {item.actor} $ ", style="cyan")
    for line in item.output.splitlines():
        output.say(f"      {line}".rstrip(), style="yellow" if item.exit_code else "")
