"""Reading prompts, and noting which version of each was used."""

import hashlib
import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from pathlib import Path
from string import Template

from toolkit.errors import SetupError

BUILT_IN = Path(__file__).parent
NAMES = tuple(sorted(path.stem for path in BUILT_IN.glob("*.md")))
SIZE_MAX = 100_000


def version_of(text: str) -> str:
    return hashlib.sha256(text.strip().encode()).hexdigest()[:8]


def lenses_in(text: str) -> dict[str, str]:
    """Each `- name: question` line."""
    return dict(re.findall(r"^[-*][^\S\n]+([\w-]+):[^\S\n]*(.*\S)", text, re.MULTILINE))


def built_in(name: str) -> str:
    return (BUILT_IN / f"{name}.md").read_text("utf-8")


def lost_placeholders(name: str, text: str) -> list[str]:
    """The placeholders of the built-in prompt that this wording of it lacks."""
    kept = Template(text).get_identifiers()
    return [each for each in Template(built_in(name)).get_identifiers() if each not in kept]


class Prompts:
    """The prompts of one turn. `versions` notes each that was read."""

    def __init__(
        self,
        root: Path,
        improved: Callable[[str, str], str] | None = None,
        pinned: Mapping[str, str] | None = None,
    ) -> None:
        """`improved` is `Improvements.value_of`: it gives the fleet's own wording of a version.

        `pinned` has texts that were read earlier, and stand whatever their files now say.
        """
        self._improved, self._pinned = improved, pinned or {}
        self._overrides = root / ".automata" / "prompts"
        self.versions: dict[str, str] = {}

    def _read(self, name: str) -> str:
        path = self._overrides / f"{name}.md"
        path = path if path.exists() else BUILT_IN / path.name
        try:
            if path.stat().st_size > SIZE_MAX:
                raise SetupError(f"{path} is over {SIZE_MAX:,} bytes. Shorten it.")
            return path.read_text("utf-8-sig").strip()
        except (OSError, UnicodeDecodeError) as error:
            raise SetupError(f"{path} cannot be read as UTF-8 text: {error}") from error

    def text(self, name: str) -> str:
        text = self._pinned[name] if name in self._pinned else self._read(name)
        version = version_of(text)
        if self._improved and (better := self._improved(f"prompt {name}", version)) != version:
            text = better.strip()
        self.versions[name] = version_of(text)
        return text

    def fill(self, name: str, /, **values: str) -> str:
        """A prompt with its placeholders filled in.

        `$name` is replaced once, so a `$` in a value stays what it is.
        """
        return Template(self.text(name)).safe_substitute(values)

    def lenses(self) -> dict[str, str]:
        found = lenses_in(text := self.text("lenses"))
        for line in text.splitlines():
            if line.startswith(("-", "*")) and not lenses_in(line):
                raise SetupError(
                    f"{self._overrides}/lenses.md: {line!r} is not `- name: question`."
                )
        if not found:
            raise SetupError(f"{self._overrides}/lenses.md has no `- name: question` line.")
        return found

    def validate(self) -> None:
        """Raise for an override that would not do what its author meant."""
        for path in sorted(self._overrides.glob("[!.]*.md")):  # Editors leave hidden files.
            if path.stem not in NAMES:
                raise SetupError(f"{path} overrides nothing. The prompts are: {', '.join(NAMES)}.")
            _check_placeholders(path, self.text(path.stem))
        self.lenses()


def _check_placeholders(path: Path, text: str) -> None:
    """A `$word` that resembles no missing one is text, as in a shell command."""
    known = Template(built_in(path.stem)).get_identifiers()
    if known and not text:
        raise SetupError(f"{path} is empty. Write the prompt, or delete the file.")
    lost = lost_placeholders(path.stem, text)
    for word in Template(text).get_identifiers():
        if word not in known and (meant := get_close_matches(word, lost, n=1, cutoff=0.8)):
            raise SetupError(f"{path}: nothing fills in ${word}. Did you mean ${meant[0]}?")
