"""Reading an answer, and the note that goes with it, out of what a human wrote."""

import contextlib
import re
from collections.abc import Sequence

from brain.core.errors import BadInput
from brain.core.text import unaccented
from brain.decisions.model import DEFER, NO, OPEN_DECISIONS, Decision
from brain.decisions.rules import choose
from brain.ledger.state import State
from brain.supervisor.model import ANSWER, REPLACED, ChatRequest

_PUNCTUATION = ",;:.!\n\u2013\u2014"
_LONGEST_OPTION = 210


def split_answer(decision: Decision, text: str) -> tuple[str, str]:
    """The longest option that the text starts with, and the rest. Else all of it, and no note."""
    ends = [m.start() for m in re.finditer(rf"[\s{_PUNCTUATION}]|$", text[:_LONGEST_OPTION])]
    for end in reversed(ends):
        word, rest = text[:end], text[end:]
        if (option := option_named(decision, word)) and not _reads_on(word, option, rest):
            return option, re.sub(rf"^([\s{_PUNCTUATION}]|- )+", "", rest).strip()
    return text, ""


def last_of_each(requests: Sequence[ChatRequest], state: State) -> list[ChatRequest]:
    """Only the last answer to a question counts. Its author's other replies are its note."""
    choices = {}
    for request in requests:
        decision = state[OPEN_DECISIONS].get(request.decision) if request.kind == ANSWER else None
        if decision:
            choices[request] = option_named(decision, request.word)
    last = {request.decision: request for request, option in choices.items() if option}
    remarks = [
        each
        for each, option in choices.items()
        if not option and each.note and each.decision in last and last[each.decision].by == each.by
    ]
    result = []
    for request in (each for each in requests if each not in remarks):
        if last.get(request.decision) == request:
            notes = [request.note, *(r.note for r in remarks if r.decision == request.decision)]
            request = request._replace(note="\n".join(filter(None, notes)))
        elif choices.get(request):
            request = request._replace(kind=REPLACED)
        result.append(request)
    return result


def option_named(decision: Decision, word: str) -> str:
    """It is empty if the word chooses none."""
    with contextlib.suppress(BadInput):
        return choose(decision, word)
    return ""


def _reads_on(word: str, option: str, rest: str) -> bool:
    """As "no problem", "2 days" or "yes or no?" do, which answer nothing."""
    if not rest.strip() or re.match(rf"\s*[{_PUNCTUATION}]| - ", rest):
        return False
    is_ordinary_word = option in (NO, DEFER) or unaccented(word) in ("y", "n") or word.isdecimal()
    return is_ordinary_word or rest.endswith("?") or unaccented(rest).split()[0] in ("or", "ou")
