"""Writing a commit's subject the way that a project's log does. Pure."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

SUBJECT_CHARS = 72
TYPES = "feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert"
FORMS = {
    "conventional": re.compile(rf"(?:{TYPES})(?:\((?P<area>[^()]+)\))?!?: "),
    "ticket": re.compile(r"(?P<open>\[?)(?P<area>[A-Z][A-Z0-9]+-\d+)(?P<close>\]?:? )"),
    "bracket": re.compile(r"\[(?P<area>[^\]]+)\]:? "),
    "area": re.compile(r"(?P<area>[\w./*-]+(?:, ?[\w./*-]+)*): "),
    "emoji": re.compile(r"(?P<area>:\w+:|[\u2190-\u2bff\U0001f000-\U0001faff]\ufe0f?) "),
}
# A kind of change, the words that tell it, and the prefixes by which projects name it.
KINDS = {
    "docs": ("document|docs?|describe|explain", "docs doc documentation :memo: 📝"),
    "test": ("tests?|cover", "test tests tst :white_check_mark: ✅"),
    "refactor": (
        "refactor|rename|extract|simplify|move|split|tidy|clean",
        "refactor ref maint :recycle: ♻️",
    ),
    "perf": ("speed|optimi[sz]e", "perf :zap: ⚡️"),
    "chore": ("bump|upgrade|pin", "chore deps maint :arrow_up: ⬆️"),
    "feat": ("add|implement|support|create|introduce|allow", "feat feature enh add :sparkles: ✨"),
    "fix": ("fix|repair|correct|mend|stop|prevent|handle|address", "fix bug bugfix :bug: 🐛"),
}
FAULT = re.compile(r"(?i)\b(?:fix\w*|bugs?|crash\w*|fail\w*|broken|wrong\w*|regression)\b")
CLOSING = re.compile(
    r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +"
    r"(?:(?:[\w.-]+/[\w.-]+)?#\d+|https?://\S+/issues/\d+)\b"
)
MARKUP = re.compile(r"^(?:#+ +|[-*+] +|\d+[.)] +|\[[ xX]\] +)+|\*\*")
DANGLING = re.compile(r"(?i)(?:[\s,;:(-]|\s(?:a|an|and|as|by|for|in|of|on|or|that|the|to|with))+$")
ABBREVIATIONS = ("vs", "etc", "approx", "incl", "excl", "resp", "cf", "esp", "max", "min", "no")
_UNABBREVIATED = "".join(rf"(?<!\b{word})" for word in ABBREVIATIONS)
SENTENCE = re.compile(rf"(?i)(.{{15,}}?\w\w)(?:{_UNABBREVIATED}\. |[!?;] |。)")
PLAIN_WORD = re.compile(r"[^\W\d_]+(?:[-'][^\W\d_]+)*[,:]?")


class Logged(NamedTuple):
    """One commit of the project's log."""

    subject: str
    paths: tuple[str, ...] = ()


def closing_lines(goal: str) -> list[str]:
    """Each `Closes #12` of the goal, which closes that issue when the commit is merged."""
    return list(dict.fromkeys(line[0].upper() + line[1:] for line in CLOSING.findall(goal)))


def closing_only(text: str, lines: Iterable[str]) -> str:
    """The text, in which any other `Fixes #3` than these just refers to its issue."""
    allowed = {line.split()[-1] for line in lines}

    def referring(found: re.Match[str]) -> str:
        word, issue = found[0].split()
        return found[0] if issue in allowed else f"{word} issue {issue}"

    return CLOSING.sub(referring, text)


def headline(text: str) -> str:
    """The first line that says something, without its markup or its `Closes #12`."""
    lines = [" ".join(MARKUP.sub("", line.strip()).split()) for line in text.splitlines()]
    aside = rf"(?:^|(?<=[.,;])\s|\s?\(){CLOSING.pattern[4:]}(?:\)|[.,:]|$)"
    bare = (re.sub(aside, "", line, flags=re.IGNORECASE).strip(" ,;") for line in lines)
    return next((line for line in (*bare, *lines) if any(map(str.isalnum, line))), "Update")


def shortened(text: str, limit: int) -> str:
    """At most `limit` characters, ending with a sentence or a whole word.

    A first word that is longer than that stays whole.
    """
    if len(text) <= limit:
        return text
    room = text[: limit + 1]
    if sentence := SENTENCE.match(room):
        return sentence[1]
    if " " in room:
        return DANGLING.sub("", room.rpartition(" ")[0]) or room.partition(" ")[0]
    word = text.partition(" ")[0]
    return word if word.isascii() else text[:limit]  # A script that is written without spaces.


def subject_for(text: str, paths: Sequence[str], log: Sequence[Logged]) -> str:
    """A subject for the change that `text` asks for and that touches `paths`."""
    line, form = headline(text), _form(log)
    pattern, prefix = FORMS.get(form), ""
    if pattern and (own := pattern.match(line)):
        prefix, line = own[0], line[own.end() :]
    elif pattern:
        seen = [(found, each) for each in log if (found := pattern.match(each.subject))]
        prefix = _prefix(form, line, text, paths, seen)
    rests = [each.subject for each in log]
    if pattern:
        rests = [rest[found.end() :] for rest in rests if (found := pattern.match(rest))]
    elif len(rests) == 1:
        rests = []  # A first commit sets no style.
    stop = "." if _most(rest.endswith(".") for rest in rests) else ""
    line = shortened(line.rstrip(".:") or line, SUBJECT_CHARS - len(prefix) - len(stop))
    return prefix + _in_case(line, rests) + stop


def _form(log: Sequence[Logged]) -> str:
    for name, pattern in FORMS.items():
        # The latest commit breaks a tie: a project's first ones seldom follow its style.
        if _most(
            bool(pattern.match(each.subject))
            for each in (*log, *(log[:1] if len(log) % 2 == 0 else ()))
        ):
            return name
    return ""


def _most(facts: Iterable[bool]) -> bool:
    counted = Counter(facts)
    return counted[True] > counted[False]


def _prefix(
    form: str,
    line: str,
    text: str,
    paths: Sequence[str],
    seen: Sequence[tuple[re.Match[str], Logged]],
) -> str:
    kind, latest = _kind(line, paths), seen[0][0]
    areas = [(found["area"], each) for found, each in seen if found["area"]]
    if form == "ticket":
        keys = "|".join({area.partition("-")[0] for area, _ in areas})
        ticket = re.search(rf"\b(?:{keys})-\d+", text)  # A number is never made up.
        return f"{latest['open']}{ticket[0]}{latest['close']}" if ticket else ""
    if form == "conventional":
        scope = _area(paths, areas) if len(areas) * 2 > len(seen) else ""
        scope = scope or (_folder(paths).lower() if len(areas) == len(seen) else "")
        return f"{kind}({scope}): " if scope else f"{kind}: "
    names = KINDS[kind][1].split()
    of_kinds = {name for _, each in KINDS.values() for name in each.split()}
    if form == "emoji" or _most(area.lower() in of_kinds for area, _ in areas):
        area = next((area for area, _ in areas if area.lower() in names), "")
        usual = names[-2 if latest["area"][0] == ":" else -1] if form == "emoji" else names[0]
        area = area or (usual.upper() if latest["area"].isupper() else usual)
    else:
        constant = len(areas) > 2 and len({area for area, _ in areas}) == 1
        area = latest["area"] if constant else _area(paths, areas) or _folder(paths)
    return latest[0].replace(latest["area"], area, 1) if area else ""


def _kind(line: str, paths: Sequence[str]) -> str:
    if paths and all(path.endswith((".md", ".rst")) or path.startswith("doc") for path in paths):
        return "docs"
    for kind, (words, _) in KINDS.items():
        if re.match(rf"(?i)(?:{words})\b", line):
            return "test" if re.match(r"(?i)add (?:\w+ )?tests? ", line) else kind
    return "fix" if FAULT.search(line) else "feat"


def _area(paths: Sequence[str], areas: Sequence[tuple[str, Logged]]) -> str:
    """The log's name for this part of the project: one that a path holds, or that it had before."""
    parts = {part.lower().partition(".")[0] for path in _code(paths) for part in path.split("/")}
    named = [area for area, _ in areas if area.lower() in parts]
    used = [area for area, each in areas if set(each.paths) & set(_code(paths))]
    return Counter(named or used).most_common(1)[0][0] if named or used else ""


def _code(paths: Sequence[str]) -> Sequence[str]:
    """The paths that are no test, spec or page, if there are any."""
    return [path for path in paths if not re.search(r"(?i)test|spec|\.md$", path)] or paths


def _folder(paths: Sequence[str]) -> str:
    places = (PurePosixPath(path) for path in _code(paths))
    names = (p.stem if p.parent.name in ("", "src", "lib") else p.parent.name for p in places)
    return next((name for name, _ in Counter(names).most_common(1)), "")


def _in_case(line: str, rests: Sequence[str]) -> str:
    """With the log's usual first letter, unless the first word is a name such as `CSV` or `f_x`."""
    word = line.partition(" ")[0]
    cased = [rest[0].islower() for rest in rests if rest[:1].isalpha()]
    if not cased or not PLAIN_WORD.fullmatch(word) or word[1:] != word[1:].lower():
        return line
    return (line[0].lower() if _most(cased) else line[0].upper()) + line[1:]
