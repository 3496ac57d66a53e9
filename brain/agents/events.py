"""What a client reports and what it is answered, in words that are no one client's."""

from typing import Any, NamedTuple

from brain.core.findings import Finding, labelled_lines
from brain.core.records import Json

START, BEFORE, AFTER, END = "start", "before", "after", "end"
"""BEFORE and AFTER are of a tool's call. END may be a subagent's."""
CLEAR = "clear"
"""The conversation is over, and another goes on with its work."""
CLEAR_OR_END = "clear or end"
"""One of the two, which only the client's process can tell: it outlasts a CLEAR."""
REST = "rest"
"""A turn is over, in a client that does not say when its user has moved on to another chat."""
STOP = "stop"
"""A turn is about to be over, and the client lets us keep the agent going."""
NOTHING = "nothing"

WORKTREE_ARGUMENT = "_worktree"
"""Added to a call of our MCP server, which stays where it was started while the agent moves."""

_MOST_LINES = 15


class ClientEvent(NamedTuple):
    kind: str
    """Empty if the client's name for it is unknown."""
    name: str
    agent: str
    subagent: str = ""
    folder: str = ""
    """Where its shell is."""
    project: str = ""
    """The folder that the client was opened in, if it says so."""
    started_in: str = ""
    """The folder in which the client ran the hook."""
    tool: str = ""
    arguments: Any = None
    resumes: bool = False
    moment: str = ""
    """The same each time that a client reports this one event to several of our hooks."""
    client: str = ""
    conversation: str = ""
    """The id by which its client resumes it."""
    may_be_unannounced: bool = False
    """Its client reports no start and no end for a subagent, or in the cloud."""


class Response(NamedTuple):
    denial: str = ""
    question: str = ""
    """For the user, whose yes lets the call through."""
    context: str = ""
    """For the model."""
    warning: str = ""
    """For the client's log."""
    arguments: Json | None = None
    """To call the tool with instead."""
    going_on: str = ""
    """Why an agent that is about to stop should not."""


def worded(heading: str, findings: list[Finding]) -> str:
    lines = [f"  {label}: {text}" for label, text in labelled_lines(findings, _MOST_LINES)]
    return "\n".join([heading, *lines]) if lines else ""


def paragraphs(*texts: str) -> str:
    return "\n".join(filter(None, texts))
