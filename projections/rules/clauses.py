"""Whether a quotation is a whole clause of a text, and so can stand for what its author meant.

Case, spacing, punctuation, quotation marks and Markdown make no difference. Words and signs do.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

PART_WORDS, SENTENCE_WORDS = 3, 2  # The fewest in a part of a sentence, and in a whole one.
# Words that may open a clause without belonging to it.
JOINING = frozenset(
    "and but so then because while please also just now instead".split()  # noqa: SIM905
)
CONDITIONS = frozenset({"if", "when", "whenever", "since", "because", "as", "where", "once"})
NEGATIONS = frozenset(
    """
    not no never none nor neither nobody nothing without cannot avoid stop refuse forbidden
    dont doesnt didnt wont wouldnt cant couldnt shouldnt mustnt neednt isnt arent rather except
    non nicht kein keine nie niemals ne pas jamais nunca não niet не 不 别 勿
    """.split()  # noqa: SIM905 - a list of strings would take a line for each
)
_HAN = "\u3040-\u30ff\u4e00-\u9fff"  # Written without spaces, so each character is a word.
_TOKEN = re.compile(
    rf"(?P<word>[{_HAN}]|(?:(?<![\w-])-(?=\d))?[^\W_{_HAN}]+|[<>=+%≤≥≠]|!(?==))"
    r"|(?P<stop>[.!?](?=[\"')*_`”»]*(?:\s|$))|。)"
    r"|(?P<pause>[,;:](?=[\"'*_`”»]*(?:\s|$|[^\x00-\x7f]))|[—–、|]|(?<=\s)--?(?=\s)"
    r"|(?<!\S)\(|\)(?=[.,;:]))"
)
_MARKER = re.compile(r"\s*(?:>\s*)*(?:(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?)?")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()\s]*\)")
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)")
_ABBREVIATION = re.compile(r"\b(e\.g|i\.e|vs|cf)\.", re.IGNORECASE)
_OMISSION = re.compile(r"\.\.\.|…|\n|(?<=[\"”])\s*(?:and|[,;/])\s*(?=[\"“])")
_EXCLUSIONS = re.compile(r"out of scope|off limits|won.?t do", re.IGNORECASE)


class Word(NamedTuple):
    text: str
    begins_sentence: bool
    after_pause: bool  # A comma, a colon, a dash or a bracket comes before it.
    negated: bool  # By words before it, which a quotation that starts here would cut off.


def is_quoted_from(quotation: str, texts: Iterable[str]) -> bool:
    """Whether it is whole clauses of the texts: one stretch, or several that are set apart."""
    sources = [list(_words(text)) for text in texts]

    def is_found(piece: list[str]) -> bool:
        return any(_is_whole_in(piece, words) for words in sources)

    pieces = [piece for piece in map(_plain, _OMISSION.split(quotation)) if piece]
    return bool(pieces) and (is_found(_plain(quotation)) or all(map(is_found, pieces)))


def _plain(quotation: str) -> list[str]:
    return [word.text for word in _words(quotation)]


def _is_whole_in(quoted: list[str], words: list[Word]) -> bool:
    texts = [word.text for word in words]
    for start, first in enumerate(words):
        end = start + len(quoted)
        if first.text != quoted[0] or first.negated or texts[start:end] != quoted:
            continue
        ends_sentence = end == len(words) or words[end].begins_sentence
        if first.begins_sentence and ends_sentence and len(quoted) >= SENTENCE_WORDS:
            return True
        begins = _is_edge(first) or texts[start - 1] in JOINING
        if begins and (ends_sentence or _is_edge(words[end])) and len(quoted) >= PART_WORDS:
            return True
    return False


def _is_edge(word: Word) -> bool:
    return word.begins_sentence or word.after_pause or word.text in JOINING


def _words(text: str) -> Iterator[Word]:
    """Each word. A heading such as "Do not:" negates the items that are listed under it."""
    text = _LINK.sub(r"\1", unicodedata.normalize("NFKC", text))
    text = _ABBREVIATION.sub(r"\1", _APOSTROPHE.sub("", text))
    excluded = False
    for block, is_item in _blocks(text):
        is_heading = block.startswith("#") or block.rstrip("*_ ").endswith(":")
        words = list(_in_block(block, negated=excluded and is_item))
        yield from words
        if not is_item or (is_heading and not excluded):
            last = _in_block(f"{block} end", negated=False)
            excluded = is_heading and bool([*last][-1].negated or _EXCLUSIONS.search(block))


def _blocks(text: str) -> Iterator[tuple[str, bool]]:
    """Paragraphs, headings and list items, with wrapped lines joined, and which are items."""
    lines: list[str] = []
    is_item = False
    for line in [*text.splitlines(), ""]:
        marker = _MARKER.match(line)
        assert marker
        body, listed = line[marker.end() :].strip(), bool(marker[0].strip("> \t"))
        before = lines[-1] if lines else ""
        left_open = before.rpartition(" ")[2].casefold() in NEGATIONS
        wrapped = body and (left_open or not (body[0].isupper() or body[0] == "#"))
        if lines and (listed or not wrapped or before.startswith("#")):
            yield " ".join(lines), is_item
            lines = []
        if body:
            is_item = is_item if lines else listed or before.endswith(":")
            lines.append(body)


def _in_block(block: str, *, negated: bool) -> Iterator[Word]:
    begins, paused, denied, conditional = True, False, False, False
    for token in _TOKEN.finditer(block.casefold()):
        if token["stop"]:
            begins, denied = True, False
        elif token["pause"]:  # "If there is no user, return 404" denies nothing after its comma.
            paused, denied = True, denied and not (conditional or token[0] == ";")
            conditional = False
        else:
            word = token["word"]
            conditional = word in CONDITIONS if begins else conditional
            denied &= word != "but"
            yield Word(word, begins, paused, negated or denied)
            begins, paused, denied = False, False, denied or word in NEGATIONS
