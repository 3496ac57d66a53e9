"""Which results fit a task well enough to be put in an agent's context.

The numbers were chosen with `benchmarks.search_quality`; docs/figures.md has what they give.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping

from brain.context.search.index import Index

# They say that something is a coding task, and not what it is about.
_OF_ANY_TASK = """
    add bug change clean code create delete file files find fix function handle implement improve
    issue make move new refactor remove rename replace set support update use write
"""
# Each has so many senses that, alone, it says nothing of what a task is about.
_EVERYDAY = """
    answer area back big block board book box break bring call card case check choose clear close
    copy count cut day drop early easy edit empty end enter fail fall fast field fill first flow
    follow form free front full good group hand hard head help hide high hold home keep key kind
    large last late lead leave left level light line link list load long look low main map mark
    match mean miss name next note number old open order page part pass path pick place plan play
    point post print pull push put quick read real return right round row rule run save second see
    send show side sign simple size slow small sort space start state step stop store switch table
    take talk term text thing time top track try turn type user value view wait walk watch way week
    word work world wrong year
"""
_FEWEST_TO_CHOOSE_FROM = 4
_ENOUGH_WORDS = 0.76
_SHARE_OF_A_SHORT_TASK = 0.35
_LONG_TASK, _MANY_ENTRIES = 25, 200
ENOUGH_MEANING = 0.18
_SHARE_OF_BEST_BY_WORDS, _SHARE_OF_BEST_BY_BOTH = 0.3, 0.5


def fitting(
    index: Index,
    terms: list[str],
    total: int,
    scores: Mapping[int, float],
    similarities: Mapping[int, float] | None,
) -> set[int]:
    topical = [term for term in terms if term not in _OF_ANY_TASK.split()] or terms
    evidence, wanted = index.evidence(topical, total)
    if _FEWEST_TO_CHOOSE_FROM <= len(topical) <= _LONG_TASK:
        by_chance = _with_one_everyday_word(index, topical)
        evidence = {number: found for number, found in evidence.items() if number not in by_chance}
    # A long task shares some words with everything.
    enough = _ENOUGH_WORDS * math.sqrt(max(len(topical) / _LONG_TASK, 1))
    enough *= min(total / _MANY_ENTRIES, 1) ** 0.1  # among a few, a match is seldom by chance
    if similarities is None:
        enough = min(enough, _SHARE_OF_A_SHORT_TASK * wanted)
        lowest = max(enough, _SHARE_OF_BEST_BY_WORDS * max(evidence.values(), default=0.0))
        return {number for number, found in evidence.items() if found >= lowest}
    # Here words only rescue what the model has not read, or does not know.
    lowest = _SHARE_OF_BEST_BY_BOTH * max(scores.values(), default=0.0)
    return {
        number
        for number, score in scores.items()
        if score >= lowest
        and (similarities.get(number, 0) >= ENOUGH_MEANING or evidence.get(number, 0) >= 2 * enough)
    }


def _with_one_everyday_word(index: Index, terms: list[str]) -> set[int]:
    """Those that have no other word of the task, and are not named after that one."""
    having = {term: index.having(term) for term in terms}
    counts = Counter(number for numbers in having.values() for number in numbers)
    known = set(_EVERYDAY.split())
    everyday = (term for term in terms if known & {term, re.sub("(s|ed|ing)$", "", term)})
    found = (having[term] - index.having(term, "name") for term in everyday)
    return {number for numbers in found for number in numbers if counts[number] == 1}
