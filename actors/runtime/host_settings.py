"""A mission's settings as this host uses them: its programs, and what a checkout needs."""

import shlex
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from adapters.agents.drivers import command_of
from events.log.format1 import commands_of
from events.settings import Settings
from toolkit.checkouts.survey import Needs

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


def needs_of(settings: Settings, added_check: str = "") -> Needs:
    test, added = commands_of(settings.test, added_check)
    return Needs(test, added, settings.quick_test, settings.prepare, settings.copy_files)
