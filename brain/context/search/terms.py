"""Text as the words that the index holds and a query looks for."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

# Enough for a pasted task description; each term costs one look-up.
MAX_QUERY_TERMS = 256

_ENGLISH = """
    a about above across after again against all almost along already also although always am
    among an and another any anybody anyone anything are around as at be because been before
    being below between both but by can cannot could did do does doing done down during each
    either else etc even ever every few for from further get gets getting give given go going
    got had has have having he hello her here hers herself hey hi him himself his how however i
    if in into is it its itself just kindly know let like many may me might mine more most much
    must my myself need needs neither no nor not now of off often on once one only onto or other
    others our ours ourselves out over own per please quite rather really same several shall she
    should since so some someone something such tell than thank thanks that the their theirs
    them themselves then there these they this those though through thus to too toward towards
    under until up upon us very via want wants was we well were what whatever when where whether
    which while who whom whose why will with within without would yes yet you your yours yourself
"""
# Without those that mean something in English or in software: ai, car, son, ton, par, sans...
_FRENCH = """
    afin ainsi alors au aucun aussi aux avait avec avez avoir avons ca ce ceci cela celle celui
    ces cet cette ceux chaque chez comme dans de des donc dont du elle elles en entre est et
    etaient etait ete etes etre eux il ils je la le les leur leurs lui ma mais meme mes moi mon
    ne ni nos notre nous ont ou pas peut peux pour pourquoi quand que quel quelle quelles quels
    qui quoi sa se ses si sont sous suis sur ta te tes toi tous tout toute toutes tres tu un une
    veux vos votre vous
"""
_ENGLISH_WORDS, _FRENCH_WORDS = frozenset(_ENGLISH.split()), frozenset(_FRENCH.split())
STOP_WORDS = _ENGLISH_WORDS | _FRENCH_WORDS
_SHORTEST_STEMMED, _LONGEST_STEMMED = 4, 30

_CLITICS = re.compile(
    r"\b(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu)['\u2019](?=\w)"
    r"|\b\w{1,6}n['\u2019]t\b"
    r"|(?<=\w)['\u2019](?:s|d|m|ll|re|ve)\b",
    re.IGNORECASE,
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d"})
# Scripts whose words no space sets apart: Thai, kana, Chinese characters, and Hangul's particles.
_UNSPACED = "\u0e01-\u0e4e\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # \w leaves out their vowel signs
_LETTERS = rf"(?:[^\W_{_UNSPACED}]|[{_INDIC}])+"
_WORD = re.compile(rf"([{_UNSPACED}]+)|({_LETTERS}(?:[-_]{_LETTERS})*)")
# PDF|Reader and read|File, but not URL|s.
_JOINT = re.compile(r"[-_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s\b)[a-z])")


def spaced(name: str) -> str:
    """PDFReader, pdf_reader and pdf-reader as two words."""
    return _JOINT.sub(" ", name)


def index_terms(*texts: str) -> list[str]:
    """For each of an entry's texts. Stop words stay, for the query that has nothing else.

    The index stems English by itself. Unless the entry is plainly that, its French stems are added.
    """
    columns = [_terms(text, single_characters=True) for text in texts]
    english, french = (
        sum(term in words for terms in columns for term in terms)
        for words in (_ENGLISH_WORDS, _FRENCH_WORDS)
    )
    if 3 * french >= english:
        columns = [[*terms, *filter(None, map(french_stem, terms))] for terms in columns]
    return [" ".join(terms) for terms in columns]


@lru_cache(maxsize=50_000)
def french_stem(term: str) -> str:
    """Between digits, so that it matches no word and is not stemmed again. Empty if it has none."""
    is_word = term.isascii() and term.isalpha() and term not in STOP_WORDS
    if not (is_word and _SHORTEST_STEMMED <= len(term) <= _LONGEST_STEMMED):
        return ""
    return f"0{snowballstemmer.stemmer('french').stemWord(term)}0"


def query_terms(query: str) -> list[str]:
    """Distinct, and made of letters and digits alone, so that none is an operator."""
    terms = list(dict.fromkeys(_terms(query, single_characters=False)))
    return ([term for term in terms if term not in STOP_WORDS] or terms)[:MAX_QUERY_TERMS]


def _terms(text: str, *, single_characters: bool) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    if "'" in text or "\u2019" in text:
        text = _CLITICS.sub(" ", text)
    terms: list[str] = []
    for unspaced, word in _WORD.findall(text):
        if unspaced:
            terms += [unspaced[at : at + 2] for at in range(len(unspaced) - 1)]
            if single_characters or len(unspaced) == 1:
                terms += unspaced
        elif word.isascii() and word.isalnum() and word.islower():
            terms.append(word)
        else:
            parts = spaced(word).casefold().translate(_LIGATURES).split()
            terms += parts
            if len(parts) > 1:
                terms.append("".join(parts))
    return terms
