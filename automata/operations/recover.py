"""Going on from a log that was found short or damaged, with nothing overwritten."""

import contextlib
import time
from collections.abc import Iterator
from itertools import islice, takewhile

from actors.runtime.git.trees import open_root
from actors.runtime.site import Site
from automata.export.staging import Staged
from automata.server.shortfall import checkpoints, reset_mark, shortfall
from automata.workspace import Opened, Workspace
from events.log.high_water import number_of
from events.log.stream import BATCH, Log
from events.system import HistoryLost
from projections.text.plurals import counted


@contextlib.contextmanager
def recovering(workspace: Workspace, notes: list[str]) -> Iterator[Opened]:
    """Opens what is left, for the caller to add to. What is still missing then is given up.

    `notes` gets what the owner should know.
    """
    with workspace.open(salvage=True) as opened:
        site, high_water = opened.site, opened.high_water
        mark, main, refs = high_water.read(), open_root(site), checkpoints(site)
        copies = f"refs/automata-recovered/{site.log.workspace}/{time.time_ns()}/"
        with opened.alone():
            notes += _keep_unbroken_start(site.log)
            main.set_refs({copies + name: commit for name, commit in refs.items()})
        yield opened
        last = max([mark.missions, *(number_of(name.partition("/")[0]) for name in refs)])
        if shortfall(site, high_water, mark, refs) or _would_reuse(site, last):
            notes.append(_record_loss(site, last, copies if refs else ""))
        else:
            main.set_refs(dict.fromkeys(copies + name for name in refs))
        reset_mark(site, high_water)


def after_import(opened: Opened) -> list[str]:
    """Record again any loss of history that an import replaced.

    The import may have replaced the record of an earlier loss, whose ids must stay taken.
    """
    site, last = opened.site, opened.high_water.read().missions
    notes = [_record_loss(site, last, "")] if _would_reuse(site, last) else []
    reset_mark(site, opened.high_water)
    return notes


def _would_reuse(site: Site, last: int) -> bool:
    return number_of(site.view().sync().next_id("M")) <= last


def _record_loss(site: Site, last: int, copies: str) -> str:
    left = counted(site.log.head(), "event")
    site.log.open().writer("cli").commit([HistoryLost(f"M-{last:03}" if last else "", copies)])
    return (
        f"The log goes on after {left}. What came later is lost, and what was spent then counts "
        f"against no cap. The next mission is {site.view().sync().next_id('M')}."
    ) + (f"\nEvery checkpoint is kept under {copies}." if copies else "")


def _keep_unbroken_start(log: Log) -> list[str]:
    """Rebuilds the stream, since one that entries were deleted from cannot be added to."""
    head = log.head()
    numbered = log.numbered_lines(head)
    unbroken = takewhile(lambda entry: entry[1].startswith(b'{"seq":%d,' % entry[0]), numbered)
    with contextlib.closing(Staged(log)) as staged:
        while batch := [line for _, line in islice(unbroken, BATCH)]:
            staged.add(batch)
        if staged.count == head:
            if head:
                staged.replace_log(head)
            else:
                log.ask("DEL", log.stream)
            return []
        aside = log.key(f"broken:{time.time_ns()}")
        log.ask("RENAME", log.stream, aside)
        if staged.count:
            staged.replace_log(0)
    return [f"Events after a gap cannot be used. They stay on the server, in the stream {aside}."]
