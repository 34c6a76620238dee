"""Noticing a log that is shorter than what its workspace is known to have had."""

import re
from collections.abc import Mapping

from actors.runtime.site import Site
from events.log.errors import LogLostError
from events.log.high_water import HighWater, Mark, number_of
from events.system import NO_HISTORY

CHECKPOINT = re.compile(r"(M-\d+)/(\d*)")  # A ref's mission, and its step if it has one.


def require_no_shortfall(site: Site, high_water: HighWater) -> None:
    """Raise if the log has lost events.

    Call it before anything is written to the log. A log with no mark yet is given one.
    """
    mark = high_water.read()
    if cause := shortfall(site, high_water, mark):
        raise LogLostError(cause)
    if mark.seq <= 1:
        reset_mark(site, high_water)


def shortfall(
    site: Site, high_water: HighWater, mark: Mark, kept: Mapping[str, str] | None = None
) -> str | None:
    """Where the mark shows no history, as before it was kept, the checkpoints are the witness."""
    if cause := site.log.falls_short_of(mark, outside=high_water.outside):
        return cause
    if mark.seq > 1 or not (kept := checkpoints(site) if kept is None else kept):
        return None
    missions = site.view().sync().missions
    for found in filter(None, map(CHECKPOINT.match, sorted(kept))):
        name, step = found[1], int(found[2] or 0)
        if name not in missions or step > missions[name].effect.step:
            return (
                f"The log lacks work of {name} that has checkpoints under {site.refs}. Its files "
                f"in {site.state_dir} were cut or deleted, its server was emptied, or "
                "AUTOMATA_HOME or AUTOMATA_REDIS_URL has changed."
            )
    return None


def checkpoints(site: Site) -> dict[str, str]:
    if not any(path.exists() for path in (site.root / ".git", site.state_dir / "checkpoints.git")):
        return {}
    from actors.runtime.git.trees import open_root

    return open_root(site).refs(site.refs)


def reset_mark(site: Site, high_water: HighWater) -> None:
    """Take the log as it is now for all that there is."""
    mark = Mark()
    if not all(isinstance(event, NO_HISTORY) for event in site.log.events()):
        state = site.view().sync()
        missions = number_of(state.next_id("M")) - 1
        mark = Mark(state.seq, state.time, state.seq - 1, missions, high_water.outside)
    if mark != high_water.read():
        high_water.write(mark)
