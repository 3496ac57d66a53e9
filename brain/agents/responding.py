"""What git-brain does at each event of an agent, whatever its client."""

import contextlib
import re

from brain.agents import misplaced, news, tools
from brain.agents.adapters import Adapter
from brain.agents.edits import check_edits, note_event
from brain.agents.events import (
    AFTER,
    BEFORE,
    END,
    NOTHING,
    REST,
    START,
    STOP,
    WORKTREE_ARGUMENT,
    ClientEvent,
    Response,
    paragraphs,
    worded,
)
from brain.agents.locating import UNKNOWN, by_repository, repositories_of, repository_at
from brain.agents.presence import Presence
from brain.config.agent_hooks import GUARDED
from brain.config.policy import LOCAL_FILE
from brain.coordination import background
from brain.core.encoding import decode_leniently
from brain.core.errors import BrainError
from brain.core.findings import ERROR, WARNING, Finding, has_error
from brain.core.records import Json
from brain.core.text import quoted, shell_words
from brain.gate.commit import workspace_at_head
from brain.git import adding
from brain.workspace.attendance import Agent, agents_in
from brain.workspace.workspace import Workspace

_BRIEFING_LIMIT = 9_900
# Put to the user at the prompt. Nobody could approve an edit before its content exists.
_UP_TO_A_HUMAN = (
    "invariant-unapproved",
    "change-unapproved",
    "entry-tampered",
    "agent-settings",
    "frees-another",
)
# No trouble with claims may keep an agent from the command that would mend it.
_WHATEVER_THE_TROUBLE = contextlib.suppress(BrainError, OSError)
# A script that has neither is not parsed.
_MAY_RUN_GIT = (
    r"(?i)git(?!hub|lab|ignore)|brain|pre.commit|prek|husky|lefthook|\bpr (checkout|merge)"
)
_MAY_DELETE = r"\b(rm|mv|cp|unlink|truncate|tee)\b|(?<!>)>(?![>&]| ?/dev/)"
_MAY_GO_ELSEWHERE = r"\b(cd|pushd) | -C"
_MAY_SET_A_MODE = r"(?s)BRAIN_SESSION|brain.*(--m|call|mode)|mode.*brain"
_SAY_IT_YOURSELF = "Leave that, go on with the rest, and say in your own answer what is left to do."
_ASK_YOUR_USER = "This is for a human to allow. Ask your user"


def respond(client: Adapter, event: ClientEvent) -> Response:
    if not event.kind:
        return Response(warning=f"git-brain: the event {quoted(event.name)} is unknown, and passes")
    if event.kind == NOTHING:
        return Response()
    if event.kind == START:
        return Response(context=_briefing(event))
    if event.kind in (BEFORE, AFTER):
        is_first = event.may_be_unannounced and not _agents_of_its_client(event)
        call = _Call(client, event, _briefing(event._replace(resumes=True)) if is_first else "")
        return call.before() if event.kind == BEFORE else call.after()
    if event.kind == STOP:
        from brain.agents.going_on import at_stop

        if going_on := at_stop(event):
            return Response(going_on=going_on)
        if event.may_be_unannounced and all(a.is_unannounced for a in _agents_of_its_client(event)):
            event = event._replace(kind=END)
        elif client.reports_an_end:
            return Response()
        else:
            event = event._replace(kind=REST)
    from brain.agents.sessions import leave

    leave(event, client.patience)
    return Response()


def _briefing(event: ClientEvent) -> str:
    from brain.agents.briefing import briefing  # it loads the commands

    return briefing(event, _BRIEFING_LIMIT)


def _agents_of_its_client(event: ClientEvent) -> list[Agent]:
    projects = repositories_of(event, offline=True)[:1]
    agents = (a for repo in projects for each in repo.git_dirs() for a in agents_in(each))
    return [each for each in agents if each.client == event.client]


class _Call:
    def __init__(self, client: Adapter, event: ClientEvent, briefing: str) -> None:
        self._client, self._event, self._briefing = client, event, briefing
        self._use = tools.use_of(event.tool, event.arguments)
        self._findings: list[Finding] = []
        self._arguments: Json | None = None
        self._places: list[Presence] = []

    def before(self) -> Response:
        event, warning = self._event, ""
        contents = tools.outcome(event.tool, event.arguments) if self._use == tools.EDITS else {}
        if contents:
            self._judge_edits(contents)
        if not self._places:
            with _WHATEVER_THE_TROUBLE:
                for here in self._arrive():
                    self._findings += note_event(here.workspace)
                    self._prepare(here)
        if self._use == tools.RUNS and (script := tools.script_of(event.arguments)) is not None:
            self._judge_command(script)
        elif self._use in (tools.EDITS, tools.RUNS) and not contents:
            message = f"this call of {event.tool} has unknown arguments, and was not checked"
            self._findings.append(Finding("unchecked", WARNING, message, "Its commit will be."))
        elif not self._use:
            warning = f"git-brain: the tool {quoted(event.tool)} is unknown, and passes"
        answer = self._answer()._replace(warning=warning)
        for here in self._places if answer.denial else ():
            here.note_denied()
        return answer

    def after(self) -> Response:
        with _WHATEVER_THE_TROUBLE:
            for here in self._arrive():
                self._findings += note_event(here.workspace)
                if self._use == tools.RUNS:
                    here.note_command(script := tools.script_of(self._event.arguments) or "")
                    if re.search(_MAY_GO_ELSEWHERE, script) and here.workspace.repo.git_dirs()[1:]:
                        from brain.agents.shared_state import worktrees_visited

                        for worktree in worktrees_visited(script, here):
                            here.note_visit(script, worktree)
        return self._answer()

    def _judge_edits(self, contents: tools.Contents) -> None:
        for repo, paths in by_repository(contents):
            agent = Agent(self._event.agent, self._event.subagent)
            misplaced.refuse_the_wrong_checkout(repo, agent, paths)
            if misplaced.wait_for_commit_hooks(repo, agent):
                self._judge_edits(tools.outcome(self._event.tool, self._event.arguments))
                return
            adding.begin_reading_changes(repo)  # git works while the edit is judged
            self._places.append(here := Presence(workspace_at_head(repo), self._event))
            self._findings += (_unless_misquoted(f, paths) for f in check_edits(here, paths))
            message = "this file decides whether git-brain's agent hook runs"
            self._findings += (
                Finding("agent-settings", ERROR, message, "A human confirms it.", path)
                for path in paths
                if path.lower() in GUARDED
            )
            for content in (text for path, text in paths.items() if path.endswith(LOCAL_FILE)):
                from brain.agents.modes import check_local_file

                self._findings += check_local_file(here.workspace, decode_leniently(content or b""))

    def _judge_command(self, script: str) -> None:
        spelt = re.sub(r"""\\\n|['"\\]""", "", script)
        may_run_git = re.search(_MAY_RUN_GIT, spelt)
        with _WHATEVER_THE_TROUBLE:
            for here in self._places[:1]:
                here.note_command_begun(script)
                if may_run_git or (re.search(_MAY_DELETE, spelt) and here.has_company()):
                    from brain.agents import shared_state

                    self._findings += shared_state.check_script(script, here)
        if not may_run_git:
            return
        from brain.agents.shell_guard import check_command

        self._findings += check_command(script, self._is_guarded)
        if re.search(_MAY_SET_A_MODE, spelt):
            from brain.agents.modes import check_script

            with _WHATEVER_THE_TROUBLE:
                self._findings += check_script(script, _workspace_in)
        if re.search(r"(?s)brain.*land", spelt):
            from brain.agents.landing_guard import check_landing

            with _WHATEVER_THE_TROUBLE:
                self._findings += check_landing(script, self._event)
        if not (self._client.runs_git_hooks or has_error(self._findings)):
            from brain.agents import hookless

            is_elsewhere = tools.names_a_folder(self._event.arguments)
            self._findings += [] if is_elsewhere else hookless.foresee(script)
            if (guarded := hookless.with_our_hooks(script, self._event)) != script:
                self._arguments = {**self._event.arguments, "command": guarded}

    def _prepare(self, here: Presence) -> None:
        repo, arguments = here.workspace.repo, self._event.arguments
        is_routed = self._use == tools.IS_OURS and self._client.outruns_its_server
        is_routed &= here is self._places[0] and len(repo.git_dirs()) > 1
        if is_routed and isinstance(arguments, dict):
            self._arguments = {**arguments, WORKTREE_ARGUMENT: repo.root}

    def _is_guarded(self, folder: str) -> bool:
        """A folder that cannot be told may be any that the agent works in."""
        with _WHATEVER_THE_TROUBLE:
            if folder:
                return repository_at(folder, offline=True) is not None
            return bool(repositories_of(self._event, offline=True))
        return True

    def _arrive(self) -> list[Presence]:
        """Another clone in which its shell merely stands gets no trace of it."""
        agent = Agent(self._event.agent, self._event.subagent)
        for place, repo in enumerate(repositories_of(self._event, offline=True)):
            if place and not agent.last_seen(repo.git_dir):
                continue
            adding.begin_reading_changes(repo)
            self._places.append(here := Presence(workspace_at_head(repo), self._event))
            here.workspace.stay_offline()
        return self._places

    def _answer(self) -> Response:
        here, heard = next(iter(self._places), None), self._briefing
        for place in self._places:
            with _WHATEVER_THE_TROUBLE:
                heard = paragraphs(heard, place.take_unsaid(), news.for_a_call(place))
        if here and self._findings and background.recent_denial(here.workspace.repo):
            self._findings = list(map(_without_the_ledger, self._findings))
        errors = [finding for finding in self._findings if finding.severity == ERROR]
        if denials := [finding for finding in errors if finding.code not in _UP_TO_A_HUMAN]:
            late = [f for f in self._findings if f.code == "lines-conflict" and f not in denials]
            return Response(denial=paragraphs(worded("git-brain: denied", denials + late), heard))
        if errors and not self._client.can_ask:
            reasons = worded("git-brain: denied", [f._replace(hint="") for f in errors])
            return Response(denial=paragraphs(reasons, _without_a_prompt(errors), heard))
        remarks = [] if here and here.is_repeat else self._findings
        context = paragraphs(worded("git-brain:", remarks), heard)
        if here and self._event.kind == BEFORE and not self._client.hears_before_a_tool:
            here.leave_unsaid(context)
            context = ""
        question = worded("git-brain: this is for a human to allow", errors)
        return Response(question=question, context=context, arguments=self._arguments)


def _workspace_in(folder: str) -> Workspace | None:
    repo = repository_at(folder or ".", offline=True)
    return workspace_at_head(repo) if repo else None


def _unless_misquoted(finding: Finding, contents: tools.Contents) -> Finding:
    """Such an edit counts for the whole file, and may collide only for that."""
    if finding.code != "lines-conflict" or contents.get(finding.path or "") != UNKNOWN:
        return finding
    first = "If the text to replace is not in the file, read the file again and quote it exactly."
    return finding._replace(hint=f"{first} {finding.hint}")


def _without_the_ledger(finding: Finding) -> Finding:
    """For a clone that cannot write it."""
    needs_it = re.search("`brain (ask|claim|signal|release)", finding.hint)
    return finding._replace(hint=_SAY_IT_YOURSELF) if needs_it else finding


def _without_a_prompt(errors: list[Finding]) -> str:
    """Settings take effect as soon as they are written, so a later yes comes too late."""
    paths = [finding.path for finding in errors if finding.path]
    if not paths or any(finding.code == "agent-settings" for finding in errors):
        return f"{_ASK_YOUR_USER}, or use `brain ask`."
    return (
        f"{_ASK_YOUR_USER}; or make the change with a shell command, stage it, and run "
        f"`brain ask --change {shell_words(*dict.fromkeys(paths))}`."
    )
