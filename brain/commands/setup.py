"""Setting a repository up, checking that it still is, and the demo."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from brain.commands.arguments import Option
from brain.commands.registry import Input, command
from brain.commands.support import inputs, output
from brain.commands.support.report import Report, TextTable
from brain.config.policy import POLICY_FILE
from brain.coordination import syncing
from brain.core.errors import BrainError
from brain.core.findings import INFO, WARNING, Finding, has_error
from brain.core.text import counted, listed
from brain.git.repository import Repository
from brain.git.worktree import WorkTreeFiles
from brain.github import workflows
from brain.landing.suggestions import suggest_commands
from brain.setup import removal
from brain.setup.brain_folder import write_brain_folder
from brain.setup.demo import Stage, Step, play
from brain.setup.hooks import installation
from brain.workspace.workspace import Workspace

_WORKFLOW_KEPT = Finding(
    "workflow-kept",
    INFO,
    "the workflows exist, and were left as they are",
    "Edit their `uses:` lines, or delete them and run `brain init` again.",
)


@dataclass
class Init(Input):
    actions_from: Annotated[
        str | None, Option("git-brain's repository on GitHub", "OWNER/REPO@REF")
    ] = None


@command("init", writes=True)
def init(given: Init) -> Report:
    """Write the brain folder and workflows, and install the hooks."""
    workspace = Workspace.open()
    typed = given.actions_from
    source = workflows.installed_source() if typed is None else workflows.parse_source(typed)
    findings = installation.install(workspace.repo)
    written = write_brain_folder(workspace)
    workspace = Workspace.open()
    made = workflows.write_workflows(
        workspace.repo,
        source,
        workspace.upstream.branch,
        has_approvers=bool(workspace.policy.approvers),
    )
    written += made
    findings += ([_WORKFLOW_KEPT] if typed and not made else []) + workflows.unfinished(
        workspace.repo.root
    )
    body = [*(f"Wrote {path}" for path in written), "Installed the hooks."]
    if workspace.policy.free_paths and any(path.endswith(POLICY_FILE) for path in written):
        body.append(
            f"From the history, `claims.free` lists {listed(workspace.policy.free_paths, 12)}."
        )
    if policy := next((path for path in written if path.endswith(POLICY_FILE)), ""):
        suggested = suggest_commands(WorkTreeFiles(workspace.repo))
        guess = f", such as `{suggested.test}`" if suggested.test else ""
        guess += f", with `{suggested.setup}` as `worktrees.setup`" if suggested.setup else ""
        body.append(f"For `brain land`, set `landing.test` in {policy} now{guess}.")
    if written:
        body.append("Commit and push these files. In every other clone, run `brain install`.")
    return Report({"written": written}, body, findings + _first_sync(workspace))


@command("install", writes=True)
def install(given: inputs.Nothing) -> Report:
    """Install the hooks in this clone, and sync."""
    workspace = Workspace.open()
    findings = installation.install(workspace.repo) + _first_sync(workspace)
    body = ["Installed the hooks. `brain doctor` proves that they fire."]
    return Report({"hooks": installation.HOOKS}, body, findings)


@dataclass
class Uninstall(Input):
    all: Annotated[bool, Option("also delete this clone's sessions, caches and ledger")] = False


@command("uninstall")
def uninstall(given: Uninstall) -> Report:
    """Remove the hooks, restoring those that were there."""
    repo, rest = Repository(), "Claims and files are as they were."
    if given.all:
        removal.refuse_to_lose_writes(repo)
    restored = installation.uninstall(repo)
    if given.all:
        removal.remove_the_rest(repo)
        rest = "Its state in this clone is deleted. Tracked files and the remote are as they were."
    body = f"Removed git-brain from {counted(restored, 'hook')}. {rest}"
    return Report({"removed": restored}, [body])


@dataclass
class Doctor(Input):
    repair: Annotated[bool, Option("restore a deleted, rewound or corrupt ledger")] = False


@command("doctor")
def doctor(given: Doctor) -> Report:
    """Prove that the hooks and the ledger work."""
    from brain.setup.doctor import examine  # here, since it brings in requests

    checks = examine(Repository(), repair=given.repair)
    findings = [finding for check in checks for finding in check.findings]
    rows = [(c.name, c.result, c.claim if c.result == "ok" else "see below") for c in checks]
    return Report(
        {"checks": [{"name": check.name, "result": check.result} for check in checks]},
        [TextTable("", ("Check", "Result", ""), rows), *([""] if findings else [])],
        findings,
        exit_code=int(has_error(findings)),
        findings_are_the_result=True,
    )


@dataclass
class Demo(Input):
    keep: Annotated[bool, Option("leave the folder, to explore it")] = False
    json: bool = False


@command("demo")
def demo(given: Demo) -> Report:
    """Watch two agents share a temporary repository."""
    steps: list[Step] = []

    def show(item: Step | str) -> None:
        if isinstance(item, Step):
            steps.append(item)
        if not given.json:
            _print_scene(item)

    folder = tempfile.mkdtemp(prefix="brain-demo-")
    try:
        play(Stage(Path(folder), show))
    finally:
        if not given.keep:
            shutil.rmtree(folder, ignore_errors=True)
    closing = f"The repositories are in {folder}." if given.keep else "The folder has been removed."
    return Report(
        {"steps": [step._asdict() for step in steps], "folder": folder if given.keep else None},
        ["", f"{closing} To start in your own repository: `brain init`."],
    )


def _first_sync(workspace: Workspace) -> list[Finding]:
    """The hooks are in place by now, so trouble with the ledger is only a warning."""
    try:
        findings = [*workspace.policy.warnings, *syncing.sync_if_reachable(workspace)]
        workspace.fresh_signers()  # a commit cannot ask the remote for them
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
