"""The caveats in a last message whose report lists none: what its author says it did not verify."""

import re
from collections.abc import Iterator

_CODE_BLOCK = re.compile(r"^[ \t]*```.*?(?:^[ \t]*```|\Z)", re.MULTILINE | re.DOTALL)
_ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+")
_BLOCK_END = re.compile(rf"\n\s*\n|\n(?={_ITEM.pattern}|#)|(?<=:)\n|(?<=\*\*)\n")
_HEADING_LINE = re.compile(r"^#.*", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)\s+(?=[A-Z`*])")
_LABEL = re.compile(
    r"[#*_ ]*(?:caveats?|warnings?|(?:known )?limitations?|(?:not |un)(?:verified|tested))"
    r"[*_ ]*(?::[*_ ]*|$)",
    re.IGNORECASE,
)
_ADMISSION = re.compile(
    r"(?:\b(?:I|we|but|and) (?:\w+ )?(?:could ?n[o'’]t|can ?not|can['’]t|(?:was|were|am) unable to"
    r"|(?:was|were) ?n[o'’]t able to|had no way to)"
    r"|\b(?:I|we) (?:\w+ )?(?:(?:did|have) ?n[o'’]t|never)"
    r"|^(?:could ?n[o'’]t|did ?n[o'’]t|unable to)|\b(?:could ?n[o'’]t|cannot) be)"
    r" (?:(?:\w+ly|yet|even|been|be|able|to|manage|get) )*"
    r"(?:try|tried|test|verif|run|ran\b|check|confirm|reproduc|install|buil[dt]"
    r"|measur|exercis|reach|validat)"
    r"|\b(?:is|are|remains?) (?:\w+ )?un(?:tested|verified)\b"
    r"|\bnot (?:been )?(?:tested|verified|tried)\b|\bI(?: am|['’]m) (?:not sure|unsure)\b",
    re.IGNORECASE,
)


def caveats_in(prose: str) -> Iterator[str]:
    """Whatever stands under a label such as "Caveats", and each sentence that admits a gap."""
    text = _HEADING_LINE.sub("\n\\g<0>\n", _CODE_BLOCK.sub("", prose))
    labelled = first = False
    for block in filter(str.strip, _BLOCK_END.split(text)):
        item = _ITEM.match(block)
        words = " ".join(block[item.end() if item else 0 :].split())
        if (label := _LABEL.match(words)) and not words[label.end() :]:
            labelled = first = True
            continue
        labelled, first = labelled and (first or bool(item)), False
        if labelled or label:
            yield words
        else:
            yield from filter(_ADMISSION.search, _SENTENCE_END.split(words))
