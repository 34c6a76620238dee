"""What a command line shows of its author's work: its outline, what it reads, and what it hides."""

import os
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from toolkit.shell.commands import Invocation, invocations_in
from toolkit.shell.splitter import SimpleCommand, split_commands

OMITTED = "..."
WORD_CHARS = 100
_DEPTH_MAX = 4  # Shells within shells.
_SPEAKERS = frozenset({"echo", "printf", ":", "true"})
_KEYWORDS = frozenset({"if", "then", "else", "elif", "do", "while", "until", "!", "{"})
_MESSAGE_OPTION = re.compile(r"-[a-z]*m|--(?:message|body|title)")
_SHELL_OPTION = re.compile(r"(?:\S*/)?(?:ba|z|da)?sh(?: -\w+)* -[a-z]*c")
_ASSIGNMENT = re.compile(r"\w+=")
_PRINTERS = frozenset({"cat", "head", "tail", "less", "more", "nl", "bat", "tac", "diff", "cut"})
_FILTERS = frozenset({"sed", "awk", "grep", "egrep", "rg", "jq", "yq"})  # A pattern comes first.
_IN_PLACE = re.compile(r"-[a-zA-Z]*i.*|--in-place.*")
_HARMLESS = _SPEAKERS | {"cd", "export", "set", "pwd"}


def outline(script: str, depth: int = 0) -> str:
    """The commands on one line, without comments, here-documents, messages or long inline text."""
    parts: list[str] = []
    for command in split_commands(script):
        if shown := " ".join(_shown(command, depth)):
            parts.append(shown)
        if command.separator not in ("\n", ";", ""):
            parts.append(command.separator)
        elif shown or parts[-1:] == [")"]:
            parts.append(";")
    return " ".join(parts[:-1] if parts[-1:] == [";"] else parts)


def _shown(command: SimpleCommand, depth: int) -> Iterator[str]:
    words = command.words
    for index, word in enumerate(words):
        before = words[max(index - 4, 0) : index]
        is_script = any(_SHELL_OPTION.fullmatch(" ".join(before[n:])) for n in range(len(before)))
        if is_script and depth < _DEPTH_MAX:
            yield shlex.quote(outline(word, depth + 1))
        elif word[2:-1] in command.substitutions:
            continue  # It follows the words.
        elif _is_prose(word, "".join(before[-1:])):
            yield f"{word.partition('=')[0]}={OMITTED}" if _ASSIGNMENT.match(word) else OMITTED
        else:
            yield shlex.quote(word) if re.search(r"""[\s;&|()<>'"#]|^$""", word) else word
        if word in _SPEAKERS and _KEYWORDS.issuperset(words[:index]) and words[index + 1 :]:
            yield OMITTED
            break
    for inner in command.substitutions if depth < _DEPTH_MAX else ():
        yield f"$({outline(inner, depth + 1)})"
    yield from (f"{operator} {shlex.quote(path)}" for operator, path in command.outputs)
    if command.inputs:
        yield f"< {OMITTED}"


def _is_prose(word: str, option: str) -> bool:
    if len(word) > WORD_CHARS or "\n" in word or "$(" in word or "`" in word:
        return True
    is_message = _MESSAGE_OPTION.fullmatch(option) or _MESSAGE_OPTION.match(word)
    return " " in word and bool(is_message or _ASSIGNMENT.match(word) or "# " in word)


class FilesRead(NamedTuple):
    paths: list[str]  # As written, so they may be patterns, or no files at all.
    folder: str  # Where the line's `cd`s lead.


def reading_in(script: str) -> FilesRead:
    """The files that the line gives to programs that print or search them."""
    paths, folder = [], ""
    for each in invocations_in(script):
        operands = [word for word in each.arguments if not word.startswith("-")]
        edits = each.program in ("sed", "yq") and any(map(_IN_PLACE.fullmatch, each.arguments))
        if each.program in ("cd", "pushd"):
            folder = os.path.normpath(os.path.join(folder, "".join(operands[:1]) or "~"))  # noqa: PTH118
        elif each.program in _PRINTERS | _FILTERS and not edits:
            named = operands[each.program in _FILTERS :]
            paths += [os.path.join(folder, name) for name in named]  # noqa: PTH118
    return FilesRead(paths, folder)


def hides_failures(script: str) -> bool:
    """Whether the line can succeed although one of its commands failed."""
    commands = split_commands(script)
    for index, command in enumerate(commands):
        words = [word for word in command.words if word not in _KEYWORDS]
        if command.substitutions or (words and words[0] not in _HARMLESS):
            later = commands[index:]
            if command.substitutions or any(_goes_on(*pair) for pair in pairwise(later)):
                return True
            wrapped = (b for a, b in pairwise(words) if re.fullmatch("-[a-z]*c", a) and b != script)
            if any(map(hides_failures, wrapped)):
                return True
    return any(command.separator == "&" for command in commands)


def _goes_on(command: SimpleCommand, following: SimpleCommand) -> bool:
    has_more = bool(following.words or following.separator == "(")
    return command.separator in ("|", "||", ";", "\n") and has_more


def includes(script: str, other: str) -> bool:
    """Whether the line starts each program of the other one, with at least its operands."""
    ours = invocations_in(script)
    wanted = [each for each in invocations_in(other) if each.program not in _HARMLESS]
    return bool(wanted) and all(any(_covers(one, each) for one in ours) for each in wanted)


def _covers(one: Invocation, other: Invocation) -> bool:
    operands = {word for word in other.arguments if not word.startswith("-")}
    return one.program == other.program and operands <= set(one.arguments)
