"""A setting comes from a flag, else `AUTOMATA_<NAME>`, else `.automata/config.toml`."""

import difflib
import os
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import inspect

from automata.config.user_file import read_toml
from automata.workspace import Workspace
from events.errors import SetupError
from events.settings import Settings
from projections.agents import parse_prices

FIELDS = {field.name: field.type for field in msgspec.structs.fields(Settings)}
SWITCH = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(
    ("0", "false", "no", "off"), False
)
PRICES = "a list of [MODEL=]INPUT/CACHED/OUTPUT in dollars for a million tokens, as in 2/0.2/10"
NEVER_IN_A_REPOSITORY = ("redis_url", "slack_", "telegram_")


def given_settings(workspace: Workspace, flags: Mapping[str, Any]) -> dict[str, Any]:
    """Only those that someone set, since some defaults depend on how the work is billed."""
    return {name: parse_setting(name, *given) for name, *given in _sources(workspace, flags)}


def parse_setting(name: str, value: Any, source: str) -> Any:
    """`source` names where the value came from, for an error."""
    try:
        parsed = _convert(value, FIELDS[name])
    except (msgspec.ValidationError, ValueError) as error:
        expected = PRICES if name == "prices" else _expected(FIELDS[name])
        raise SetupError(f"{source} must be {expected}, not {value!r}.") from error
    try:
        if name == "prices":
            parse_prices(parsed)
        elif name.endswith(("_cmd", "_args")) and not os.path.exists(parsed):  # noqa: PTH110
            shlex.split(parsed)
    except ValueError as error:
        if name == "prices":
            raise SetupError(f"{source} must be {PRICES}, not {error.args[0]!r}.") from error
        raise SetupError(f"{source} cannot be split into words: {error}.") from error
    return parsed


def _sources(workspace: Workspace, flags: Mapping[str, Any]) -> Iterator[tuple[str, Any, str]]:
    """The weakest first."""
    for folder in dict.fromkeys((workspace.root, workspace.folder)):
        path = folder / ".automata" / "config.toml"
        for key, value in read_toml(path).items():
            name = key.lower().replace("-", "_")
            if name.startswith(NEVER_IN_A_REPOSITORY):
                raise SetupError(
                    f"{path}: {key} does not belong in a repository. Use the environment."
                )
            if name not in FIELDS:
                close = difflib.get_close_matches(name, FIELDS, 1)
                hint = f"Did you mean {close[0]}?" if close else "See docs/settings.md."
                raise SetupError(f"{path}: there is no setting called {key}. {hint}")
            yield name, value, f"{path}: {key}"
    for name in FIELDS:
        if value := os.environ.get(variable := f"AUTOMATA_{name.upper()}"):
            yield name, value, variable
        if flags.get(name) not in (None, ()):
            yield name, flags[name], f"--{name.replace('_', '-')}"


def _convert(value: Any, kind: Any) -> Any:
    about = inspect.type_info(kind)
    if isinstance(value, str):
        if "\0" in value:
            raise ValueError
        if isinstance(about, inspect.BoolType):
            value = SWITCH.get(value.strip().lower(), value)
        elif isinstance(about, inspect.VarTupleType):
            value = [part.strip() for part in value.split(",") if part.strip()]
        elif isinstance(about, inspect.UnionType) and value.strip().lower() == "none":
            value = None
        elif isinstance(_bare(about), inspect.IntType):
            value = int(value)
        elif isinstance(about, inspect.FloatType | inspect.UnionType):
            value = float(value)
        elif isinstance(about, inspect.StrType):
            return value
    return msgspec.convert(value, kind)


def _bare(about: inspect.Type) -> inspect.Type:
    """What an optional setting is when it is not None."""
    return about.types[0] if isinstance(about, inspect.UnionType) else about


def _expected(kind: Any) -> str:
    match inspect.type_info(kind):
        case inspect.UnionType(types=(inspect.IntType(), _)):
            return 'a whole number above 0, or "none"'
        case inspect.BoolType():
            return "true or false"
        case inspect.IntType(ge=least, le=most):
            return f"a whole number from {least} to {most:,}"
        case inspect.FloatType(lt=None):
            return "a number above 0"
        case inspect.FloatType(ge=least, lt=below):
            return f"a number from {least:g} to below {below:g}"
        case inspect.UnionType():
            return 'a number above 0, or "none"'
        case inspect.LiteralType(values=values):
            return f"one of {', '.join(filter(None, map(str, values)))}"
        case inspect.VarTupleType():
            return "a list of paths"
    return "text"
