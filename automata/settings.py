"""A setting comes from a flag, else `AUTOMATA_<NAME>`, else `.automata/config.toml`."""

import difflib
import os
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import inspect

from automata.user_config import read_toml
from automata.workspace import Workspace
from events.errors import SetupError
from events.settings import Settings

FIELDS = {field.name: field.type for field in msgspec.structs.fields(Settings)}
SWITCH = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(
    ("0", "false", "no", "off"), False
)
NEVER_IN_A_REPOSITORY = ("redis_url", "slack_", "telegram_")


def given_settings(workspace: Workspace, flags: Mapping[str, Any]) -> dict[str, Any]:
    """Only those that someone set, since some defaults depend on how the work is billed."""
    given = {}
    for name, value, source in _sources(workspace, flags):
        try:
            given[name] = _convert(value, FIELDS[name])
        except (msgspec.ValidationError, ValueError) as error:
            raise SetupError(
                f"{source} must be {_expected(FIELDS[name])}, not {value!r}."
            ) from error
    for name in ("agent_args", "agent_cmd", "verify_cmd"):
        try:
            shlex.split("" if os.path.exists(given.get(name, "")) else given.get(name, ""))  # noqa: PTH110
        except ValueError as error:
            raise SetupError(f"{name} cannot be split into words: {error}.") from error
    return given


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
        elif isinstance(about, inspect.IntType):
            value = int(value)
        elif isinstance(about, inspect.FloatType | inspect.UnionType):
            value = float(value)
        elif isinstance(about, inspect.StrType):
            return value
    return msgspec.convert(value, kind)


def _expected(kind: Any) -> str:
    match inspect.type_info(kind):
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
            return f"one of {', '.join(map(str, values))}"
        case inspect.VarTupleType():
            return "a list of paths"
    return "text"
