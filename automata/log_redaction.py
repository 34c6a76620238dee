"""What is kept out of a workspace's log: the secrets of its environment and its `.env` files."""

import os
from collections.abc import Callable, Collection, Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from events.log.free_text import as_unicode
from toolkit.secrets.redaction import redact, secret_values

if TYPE_CHECKING:
    from actors.runtime.site import Site
    from projections.mission import Mission
    from toolkit.secrets.mask import Mask

SHARED_DOTENVS = (".example", ".sample", ".template", ".test")


def scrubber(folders: Collection[Path], redis_url: str) -> Callable[[str], str]:
    """A function that redacts the workspace's secrets.

    It reads no file until it is used, and asks git only once a value has turned up.
    """

    @cache
    def known() -> frozenset[str]:
        own = secret_values({**os.environ, "AUTOMATA_REDIS_URL": redis_url})
        return frozenset([*own, *_in_dotenvs(folders)])

    @cache
    def public() -> frozenset[str]:
        """The values that tracked files other than secret files hold.

        A log gets passed around, so a committed `.env` does not make its values public.
        """
        from toolkit.secrets.files import is_secret_name
        from toolkit.secrets.tracked import tracked

        return tracked(min(folders), "HEAD", known(), is_secret_name)

    def scrub(text: str) -> str:
        text = as_unicode(text)
        spared = public() if any(value in text for value in known()) else frozenset()
        return redact(text, known() - spared, spared)

    return scrub


def _in_dotenvs(folders: Iterable[Path]) -> list[str]:
    """The secret values in the project's `.env` files, which its tests load and may print."""
    paths = [path for folder in folders for path in folder.glob(".env*")]
    if not (paths := [path for path in paths if path.suffix not in SHARED_DOTENVS]):
        return []
    from toolkit.secrets.files import is_secret_name, text_of
    from toolkit.secrets.values import in_secret_file

    secret = (path for path in paths if is_secret_name(path.name))
    return [value for path in secret for value in in_secret_file(path.name, text_of(path))]


def mission_mask(site: "Site", mission: "Mission") -> "Mask":
    """Imported on first use, since most commands need neither the guard nor a search."""
    from automata.mission_mask import mask_of

    return mask_of(site, mission)
