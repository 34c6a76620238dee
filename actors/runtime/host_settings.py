"""A mission's settings name programs by their path on the machine where it was queued."""

import shlex
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from actors.runner.launching import command_of
from events.settings import Settings

PROGRAMS = [name for name in Settings.__struct_fields__ if name.endswith("_cmd")]


def localised(settings: Settings, environment: Mapping[str, str], *, at_home: bool) -> Settings:
    """Another host's own setting wins. Failing that, a path that is not here is sought on PATH."""
    programs = {}
    for name in PROGRAMS:
        if recorded := getattr(settings, name):
            program, *arguments = command_of(recorded)
            own = environment.get(f"AUTOMATA_{name.upper()}")
            missing = Path(program).is_absolute() and not Path(program).exists()
            if own and (missing or not at_home):
                programs[name] = own
            elif missing:
                programs[name] = shlex.join([Path(program).name, *arguments])
    return replace(settings, **programs)
