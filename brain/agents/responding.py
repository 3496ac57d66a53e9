"""What git-brain does at each event of an agent, whatever its client."""

import contextlib
import re

from brain.agents import news, tools
from brain.agents.adapters import Adapter
from brain.agents.edits import check_edits, note_event
from brain.agents.events import (
    AFTER,
    BEFORE,
    NOTHING,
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
from brain.core.encoding import decode_leniently
from brain.core.errors import BrainError
from brain.core.findings import ERROR, WARNING, Finding, has_error
from brain.core.records import Json
from brain.core.text import quoted, shell_words
from brain.gate.commit import workspace_at_head
from brain.git import adding
from brain.workspace.attendance import Agent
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
_MAY_SET_A_MODE = r"(?s)BRAIN_SESSION|brain.*(--m|call|mode)|mode.*brain"
_ASK_YOUR_USER = "This is for a human to allow. Ask your user"


def respond(client: Adapter, event: ClientEvent) -> Response:
    if not event.kind:
        return Response(warning=f"git-brain: the event {quoted(event.name)} is unknown, and passes")
    if event.kind == NOTHING:
        return Response()
    if event.kind == START:
        from brain.agents.briefing import briefing  # it and the next load the commands

        return Response(context=briefing(event, _BRIEFING_LIMIT))
    if event.kind == STOP:
        from brain.agents.going_on import at_stop

        return Response(going_on=at_stop(event))
    if event.kind not in (BEFORE, AFTER):
        from brain.agents.sessions import leave

        leave(event, client.patience)
        return Response()
    call = _Call(client, event)
    return call.before() if event.kind == BEFORE else call.after()


class _Call:
    def __init__(self, client: Adapter, event: ClientEvent) -> None:
        self._client, self._event = client, event
        self._use = tools.use_of(event.tool)
        self._findings: list[Finding] = []
        self._arguments: Json | None = None
        self._places: list[Presence] = []

    def before(self) -> Response:
        event, warning = self._event, ""
        if self._use == tools.EDITS and (contents := tools.outcome(event.tool, event.arguments)):
            self._judge_edits(contents)
        elif self._use == tools.RUNS and (script := tools.script_of(event.arguments)) is not None:
            self._judge_command(script)
        elif self._use in (tools.EDITS, tools.RUNS):
            message = f"this call of {event.tool} has unknown arguments, and was not checked"
            self._findings.append(Finding("unchecked", WARNING, message, "Its commit will be."))
        elif not self._use:
            warning = f"git-brain: the tool {quoted(event.tool)} is unknown, and passes"
        with _WHATEVER_THE_TROUBLE:
            for here in [] if self._places else self._arrive():
                self._findings += note_event(here.workspace)
                self._prepare(here)
        answer = self._answer()._replace(warning=warning)
        for here in self._places if answer.denial else ():
            here.note_denied()
        return answer

    def after(self) -> Response:
        with _WHATEVER_THE_TROUBLE:
            for here in self._arrive():
                self._findings += note_event(here.workspace)
        return self._answer()

    def _judge_edits(self, contents: tools.Contents) -> None:
        for repo, paths in by_repository(contents):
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
        from brain.agents.discarding import check_discarding
        from brain.agents.shell_guard import check_command

        self._findings += check_command(script, self._is_guarded)
        with _WHATEVER_THE_TROUBLE:
            self._findings += check_discarding(script, self._event)
        if re.search(_MAY_SET_A_MODE, script):
            from brain.agents.modes import check_script

            with _WHATEVER_THE_TROUBLE:
                self._findings += check_script(script, _workspace_in)
        if re.search(r"(?s)brain.*land", script):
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
        here, heard = next(iter(self._places), None), ""
        for place in self._places:
            with _WHATEVER_THE_TROUBLE:
                heard = paragraphs(heard, place.take_unsaid(), news.for_a_call(place))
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


def _without_a_prompt(errors: list[Finding]) -> str:
    """Settings take effect as soon as they are written, so a later yes comes too late."""
    paths = [finding.path for finding in errors if finding.path]
    if not paths or any(finding.code == "agent-settings" for finding in errors):
        return f"{_ASK_YOUR_USER}, or use `brain ask`."
    return (
        f"{_ASK_YOUR_USER}; or make the change with a shell command, stage it, and run "
        f"`brain ask --change {shell_words(*dict.fromkeys(paths))}`."
    )
