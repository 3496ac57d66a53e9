"""The one filter for secrets, for all text that leaves the machine. It never uses the network.

The library takes a quarter of a second to import, so only text that could hold a secret loads it.
"""

import re
from collections.abc import Iterator
from functools import cache

WITHHELD = "[withheld]"

Span = tuple[int, int]

_COULD_HOLD_ONE = r"[=:;]|--[pta]|[A-Za-z0-9_+/-]{20}"
_KEY_BLOCK = (
    r"(?s)(?:-+ ?)?BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY.*?(?:END [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z -]*|\Z)"
    r"|PuTTY-User-Key-File-\d.*?(?:Private-MAC: \w+|\Z)"
)
_WINDOW = 512
"""Some of the library's patterns take quadratic time, so they get a long line piece by piece."""
_REST_OF_A_TOKEN = re.compile(r"(?:[.=]?[A-Za-z0-9_+/-])*=*")
_IN_A_URL = r"://([^\s/:]*:[^\s/]+|[^\s/:]{20,})@"
_AFTER_A_LABEL = r"""(?i)(?:(?:token|key)["']? ?[:=] ?["']?|bearer )((?=[a-z]*\d)[a-z0-9]{20,})"""
_USER_OPTION = r"(?:\bcurl\b.*?|^[+-]?\s*) (?:-[A-Za-z]*[uU] ?|--(?:proxy-)?user[ =])"
"""In a call of curl, or on a line that continues one. Docker's `-u` takes a user and a group."""
_UNKNOWN_TO_THE_LIBRARY = (
    _IN_A_URL,
    _AFTER_A_LABEL,
    r"\b((?:sk|rk|hf|whsec|xapp|dop)[-_](?:\w{1,13}[-_]){0,3}[A-Za-z0-9]{24}|AIza[\w-]{35})",
    r"""(?:TOKEN|_KEY)=["']?((?=[\w:+/-]*\d)(?=[\w:+/-]*[A-Za-z])\w[\w:+/-]{11,})""",
    r"(?i)authorization: basic ([a-z0-9+/]{8,})",
    r"--(?:password|token|api-key)[ =]((?=[\w-]*\d)\w[\w-]{6,})",
    rf"""{_USER_OPTION}"[^\s:"]*:([^"$][^"]*)""",
    rf"""{_USER_OPTION}'[^\s:']*:([^']+)""",
    rf"""{_USER_OPTION}(?!\d+:\d+\b)[\w.@\\$-]*:["']?([^\s"'`$<{{/][^\s"'`]*)""",
)
_UNQUOTED = re.compile(r"""["']?(=|: ?| = )([^\s"'`$<{[(/~.][^\s"'`]*)""")
_PUBLIC_KEY = r"(?:ssh-|ecdsa-|sk-)\S+ (AAAA\S+)"
_NOT_USED = (
    "Public IP (ipv4)",  # no secret
    "IBM Cloud IAM Key",  # any word of 44 characters after "pass", such as a session's id
    "Artifactory Credentials",  # any long word in capitals that starts with APA
    "Basic Auth Credentials",  # `_IN_A_URL` finds more
    "Private Key",  # it finds only the first line
)


def withhold(text: str) -> str:
    """The text with each secret replaced. Filtering it again changes nothing."""
    while (filtered := _filter(text)) != text:
        text = filtered
    return text


def holds_a_private_key(text: str) -> bool:
    """If so, a line from the middle of it is a secret too, though nothing in that line says so."""
    return re.search(_KEY_BLOCK, text) is not None


def whole_words(text: str, most: int) -> str:
    """For shortening text that is filtered later: half of a secret would not be recognised."""
    return text if len(text) <= most else "".join(re.split(r"(\s)", text[: most + 1])[:-2])


def _filter(text: str) -> str:
    lines = re.sub(_KEY_BLOCK, WITHHELD, text).split("\n")
    return "\n".join(_line(line) if re.search(_COULD_HOLD_ONE, line) else line for line in lines)


def _line(line: str) -> str:
    spans = [*_random_words(line)]
    for start in range(0, len(line), _WINDOW // 2):
        for first, last in _known_shapes(line[start : start + _WINDOW]):
            rest = _REST_OF_A_TOKEN.match(line, start + last)
            spans.append((start + first, rest.end() if rest else start + last))
    pieces, shown_from = [], 0
    for first, last in sorted(spans):
        if first >= shown_from:
            pieces += [line[shown_from:first], WITHHELD]
        shown_from = max(shown_from, last)
    return "".join([*pieces, line[shown_from:]])


def _known_shapes(text: str) -> Iterator[Span]:
    for pattern in _vendors_patterns():
        yield from (m.span() for m in pattern.finditer(text) if WITHHELD not in m[0])
    for shape in _UNKNOWN_TO_THE_LIBRARY:
        yield from (m.span(1) for m in re.finditer(shape, text))
    yield from _passwords(text)


@cache
def _vendors_patterns() -> list[re.Pattern[str]]:
    """A detector's own methods give only a part of some matches, such as `ghp`."""
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class

    detectors: dict[str, type] = get_mapping_from_secret_type_to_class()
    used = (detector for name, detector in detectors.items() if name not in _NOT_USED)
    return [pattern for detector in used for pattern in getattr(detector, "denylist", ())]


def _passwords(text: str) -> Iterator[Span]:
    """What follows a name such as `password`, unless that is prose, code or a placeholder."""
    from detect_secrets.plugins import keyword

    for name in re.finditer(keyword.DENYLIST_REGEX, text, re.IGNORECASE):
        for pattern, group in keyword.QUOTES_REQUIRED_DENYLIST_REGEX_TO_GROUP.items():
            if match := pattern.match(text, name.start()):
                yield match.span(group)
        if bare := _UNQUOTED.match(text, name.end()):
            value = bare[2].rstrip(".,;)")
            is_variable = bare[1] == "=" and name[1].isupper() and len(value) > 5
            if is_variable or re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[^([]{7,}", value):
                yield bare.start(2), bare.start(2) + len(value)


def _random_words(line: str) -> Iterator[Span]:
    """Entropy alone would take long paths too. Those are made of words, and a key is not."""
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

    entropy = Base64HighEntropyString().calculate_shannon_entropy
    public = [match.span(1) for match in re.finditer(_PUBLIC_KEY, line)]
    for match in re.finditer(r"[A-Za-z0-9][A-Za-z0-9_+/-]{19,}=*", line):
        word = re.sub(r"(?<![A-Za-z0-9])[0-9a-f]+(?![A-Za-z0-9])", "", match[0])  # ids and dates
        runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", word)
        unbroken = max(map(len, re.findall("[A-Za-z0-9]*", word)))
        is_mixed = len(re.findall("[A-Z]+", word)) > 3 and not word.isupper()
        is_wordless = is_mixed and unbroken > 11 and sum(map(len, runs)) < 2.9 * len(runs)
        if is_wordless and entropy(word) > 3.8 and match.span() not in public:
            yield match.span()
