"""Landing through a pull request: the branch is brought up to date, tested, pushed and proposed.

The forge then merges it when its own rules allow, which may be long after this process has ended.
"""

import time
from collections.abc import Callable

from brain.claims.rules import reducer
from brain.claims.work import Sighting, Tip
from brain.config.policy import SQUASH
from brain.core.errors import BadInput
from brain.core.text import listed, shell_words
from brain.git import authoring, graph
from brain.github import merging as forge
from brain.github.api import GitHub
from brain.github.origins import repository_on_github
from brain.github.pulls import read_pull_request
from brain.landing import pushing, sorting
from brain.landing.candidates import Builder, Rejection, Step
from brain.landing.merging import landed_trailer, with_squashed_history, with_trailers
from brain.landing.outcome import Outcome, Pending
from brain.landing.remote_branch import RemoteBranch, remote_branch_of
from brain.landing.submissions import Submission
from brain.landing.testing import Result, Tester
from brain.ledger.lock import locked
from brain.work.combining import COMBINED_TRAILER
from brain.workspace.workspace import Workspace

_PATIENCE, _BETWEEN_LOOKS = 60.0, 2.0


def forge_of(workspace: Workspace) -> GitHub | None:
    url = workspace.repo.setting(f"remote.{workspace.upstream.remote_name}.url")
    return GitHub.from_environment(repository=repository_on_github(url))


class Proposer:
    def __init__(
        self, workspace: Workspace, tester: Tester, outcome: Outcome, say: Callable[[str], None]
    ) -> None:
        github, remote = forge_of(workspace), workspace.upstream.remote()
        if not (github and remote):
            hint = (
                "Set GITHUB_TOKEN, as with `export GITHUB_TOKEN=$(gh auth token)`. For a remote "
                "that is not on github.com, also set GITHUB_REPOSITORY and GITHUB_API_URL."
            )
            raise BadInput("no-forge", "a pull request needs a remote, and access to its API", hint)
        self._workspace, self._repo, self._github = workspace, workspace.repo, github
        self._remote, self._tester, self._outcome, self._say = remote, tester, outcome, say
        self._awaited: dict[int, tuple[Step, Pending]] = {}
        self._rounds = 0

    def should_wait(self, builder: Builder, branch: Submission) -> bool:
        """For open pull requests that it builds on, or that the forge could not merge it with."""
        return any(self._needs(builder, branch, step) for step, _ in self._awaited.values())

    def wait(self, meanwhile: Callable[[], None]) -> None:
        """Once, and not for long: a review may take days."""
        self._say(f"Waiting for {listed(each.url for _, each in self._awaited.values())} to merge")
        deadline = time.monotonic() + _PATIENCE
        while self._awaited and time.monotonic() < deadline:
            time.sleep(_BETWEEN_LOOKS)
            meanwhile()
            for number in [
                n for n in self._awaited if read_pull_request(self._github, n).is_merged
            ]:
                step, pending = self._awaited.pop(number)
                self._outcome.pending.remove(pending)
                self._outcome.landed.append(step)
        self._awaited.clear()

    def propose(self, builder: Builder, branch: Submission) -> bool:
        """False if the target has moved meanwhile."""
        pushed = remote_branch_of(self._workspace, builder, branch)
        step = self._up_to_date(builder, branch, pushed)
        if isinstance(step, Step) and not (result := self._test(step)).has_passed:
            sorting.require_green(self._tester, builder.base, branch.target)
            culprit = sorting.Culprit(branch, builder.base, step.commit, result)
            step = sorting.explain(self._repo, builder, self._tester, culprit)
        if isinstance(step, Rejection):
            self._outcome.rejections.append(step)
            return True
        if self._has_moved(branch.target, builder.base):
            return False
        self._push(step, pushed)
        self._ask_the_forge(builder, step, pushed.name)
        return True

    def _needs(self, builder: Builder, branch: Submission, open_one: Step) -> bool:
        is_stacked = open_one.branch.work.key in branch.work.builds_on
        if is_stacked or graph.is_ancestor(self._repo, open_one.branch.tip, branch.tip):
            return True
        merged = builder.merger.merge(open_one.commit, branch.tip)
        return bool(merged.resolution.files or not merged.tree)

    def _up_to_date(
        self, builder: Builder, branch: Submission, pushed: RemoteBranch
    ) -> Step | Rejection:
        """What was pushed before is built upon, so that its reviews and checks stay valid."""
        repo, base = self._repo, builder.base
        for below in (each.branch for each in self._outcome.pending):
            if below.tip != branch.tip and graph.is_ancestor(repo, below.tip, branch.tip):
                return builder.build([branch], [below]).rejections[0]
        start = pushed.tip if pushed.without_updates == branch.tip else branch.tip
        latest = branch._replace(tip=start)
        merged = builder.admit(base, with_squashed_history(repo, base, latest), latest)
        if isinstance(merged, Rejection):
            return merged._replace(branch=branch)
        if graph.is_ancestor(repo, base, start):
            return Step(branch, start)
        (last,) = graph.describe(repo, [branch.tip])
        labels = {"Brain-Session": last.session, "Brain-Mission": last.mission}.items()
        trailers = [*merged.resolution.trailers, *(f"{n}: {value}" for n, value in labels if value)]
        message = with_trailers(f"Merge branch '{branch.target}' into {branch.name}", trailers)
        commit = authoring.commit_tree(repo, merged.tree, [start, base], message)
        return Step(branch, commit, merged.resolution.places)

    def _test(self, step: Step) -> Result:
        return self._tester.run(step.commit, f"{step.branch.name}, up to date")

    def _has_moved(self, target: str, base: str) -> bool:
        with locked(self._repo):
            has_moved = self._remote.fetch(target) != base
        self._rounds += has_moved
        if self._rounds >= sorting.MOST_ROUNDS:
            raise sorting.moving_target(target)
        return has_moved

    def _push(self, step: Step, pushed: RemoteBranch) -> None:
        """It replaces only an earlier version of the branch itself."""
        repo, work = self._repo, step.branch.work
        if step.commit != pushed.tip:
            is_ahead = not pushed.tip or graph.is_ancestor(repo, pushed.tip, step.commit)
            pushing.push(
                repo, self._remote, pushed.name, step.commit, "" if is_ahead else pushed.tip
            )
            if work.clone:
                sighting = Sighting(Tip.of(work), pushed.name, step.commit, seen=step.commit)
                self._workspace.write_later(reducer.sync.call(), progress=[sighting])

    def _ask_the_forge(self, builder: Builder, step: Step, head: str) -> None:
        branch, github, method = step.branch, self._github, self._tester.policy.landing_method
        selection = ("--reverse", "--no-merges", branch.tip, f"^{builder.base}")
        messages = [each.strip() for each in graph.messages(self._repo, *selection)]
        text = "\n\n".join(messages or [branch.name])
        combined = [f"{COMBINED_TRAILER}: {place}" for place in step.places]
        pull = forge.open_or_update(github, head, step.commit, branch.target, text)
        trailers = [landed_trailer(branch), *combined]
        body = text.partition("\n")[2].strip() if method == SQUASH else ""
        message = with_trailers(f"\n\n{body}" if body else "", trailers).strip()
        answer = forge.ask_to_merge(github, pull, method, message)
        if answer.is_merged:
            self._outcome.landed.append(step)
            return
        again = f"Run `brain land {shell_words(branch.name)}` again"
        if answer.is_scheduled:
            next_step = f"{again} if it comes to conflict, or must be brought up to date."
        else:
            next_step = f"Nothing will merge it by itself. {again} once its rules are met."
        self._outcome.pending.append(pending := Pending(branch, pull.url, answer.why, next_step))
        self._awaited[pull.number] = (step, pending)
