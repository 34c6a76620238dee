"""Reading prompts, and noting which version of each was used."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from string import Template

from events.errors import SetupError

BUILT_IN = Path(__file__).parent
NAMES = tuple(sorted(path.stem for path in BUILT_IN.glob("*.md")))
SIZE_MAX = 100_000


def version_of(text: str) -> str:
    return hashlib.sha256(text.strip().encode()).hexdigest()[:8]


def lenses_in(text: str) -> dict[str, str]:
    """Each `- name: question` line."""
    return dict(re.findall(r"^[-*][^\S\n]+([\w-]+):[^\S\n]*(.+)$", text, re.MULTILINE))


class Prompts:
    def __init__(self, root: Path, improved: Callable[[str, str], str] | None = None) -> None:
        """`improved` is `Improvements.value_of`: it gives the fleet's own wording of a version."""
        self._improved = improved
        self._overrides = root / ".automata" / "prompts"
        self.versions: dict[str, str] = {}

    def text(self, name: str) -> str:
        path = self._overrides / f"{name}.md"
        path = path if path.exists() else BUILT_IN / path.name
        try:
            if path.stat().st_size > SIZE_MAX:
                raise SetupError(f"{path} is over {SIZE_MAX:,} bytes. Shorten it.")
            text = path.read_text("utf-8-sig").strip()
        except (OSError, UnicodeDecodeError) as error:
            raise SetupError(f"{path} cannot be read as UTF-8 text: {error}") from error
        version = version_of(text)
        if self._improved and (better := self._improved(f"prompt {name}", version)) != version:
            text = better.strip()
        self.versions[name] = version_of(text)
        return text

    def fill(self, name: str, /, **values: str) -> str:
        """`$name` is replaced once, so a `$` in a value stays what it is."""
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
        for path in sorted(self._overrides.glob("*.md")):
            if path.stem not in NAMES:
                raise SetupError(f"{path} overrides nothing. The prompts are: {', '.join(NAMES)}.")
            self.text(path.stem)
        self.lenses()
