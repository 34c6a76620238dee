"""Reading settings: from a flag, else `AUTOMATA_<NAME>`, else `.automata/config.toml`."""

import difflib
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import inspect

from automata.config.project_file import CONFIG, setting_name
from automata.config.user_file import read_toml
from automata.workspace import Workspace
from projections.rules.roles import parse_prices
from projections.rules.settings import ACCEPTED
from toolkit.errors import SetupError

SWITCH = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(
    ("0", "false", "no", "off"), False
)
PRICES = "a list of [MODEL=]INPUT/CACHED/OUTPUT in dollars for a million tokens, as in 2/0.2/10"
DOLLARS = re.compile(r"\$? *((?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?) *\$?")
NEVER_IN_A_REPOSITORY = ("redis_url", "slack_", "telegram_")


def given_settings(workspace: Workspace, flags: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that someone set. Some defaults depend on how the work is billed."""
    sources = _sources(workspace, flags)
    return {name: parse_setting(name, value, source) for name, value, source in sources}


def parse_setting(name: str, value: Any, source: str) -> Any:
    """A setting's validated value. `source` names where the value came from, for an error."""
    try:
        parsed = _convert(_bare_amount(value) if name.endswith("_usd") else value, ACCEPTED[name])
        if name == "prices":
            parse_prices(parsed)
    except (msgspec.ValidationError, ValueError) as error:
        expected = PRICES if name == "prices" else _expected(ACCEPTED[name])
        raise SetupError(f"{source} must be {expected}, not {value!r}.") from error
    if name == "time_zone" and parsed:
        from toolkit.time_zones import offset_in

        if offset_in(parsed, 0) is None:
            raise SetupError(f"{source} must be a time zone such as Europe/Berlin, not {value!r}.")
    if name == "issue_label" and ("," in parsed or parsed != parsed.strip()):
        raise SetupError(f"{source} must be one label, with no comma in it, not {value!r}.")
    if name == "spec_dir" and not _is_project_folder(parsed):
        raise SetupError(f"{source} must be a folder in the project, such as specs, not {value!r}.")
    if name.endswith(("_cmd", "_args")) and not os.path.exists(parsed):  # noqa: PTH110
        try:
            shlex.split(parsed)
        except ValueError as error:
            raise SetupError(f"{source} cannot be split into words: {error}.") from error
    return parsed


def _is_project_folder(path: str) -> bool:
    parts = set(path.lower().split("/"))
    return not path.startswith(("/", "~")) and not parts & {"..", ".git", ".automata"}


def _bare_amount(value: Any) -> Any:
    """Dollars as people write them, "$1,200", as a number's text."""
    found = DOLLARS.fullmatch(value.strip()) if isinstance(value, str) else None
    return found[1].replace(",", "") if found else value


def _sources(workspace: Workspace, flags: Mapping[str, Any]) -> Iterator[tuple[str, Any, str]]:
    """Each name, its value and where that was given: the weakest first."""
    for folder in dict.fromkeys((workspace.root, workspace.folder)):
        path = folder / CONFIG
        for key, value in read_toml(path).items():
            name = setting_name(key)
            if name.startswith(NEVER_IN_A_REPOSITORY):
                raise SetupError(
                    f"{path}: {key} does not belong in a repository. Use the environment."
                )
            if name not in ACCEPTED:
                close = difflib.get_close_matches(name, ACCEPTED, 1)
                hint = f"Did you mean {close[0]}?" if close else "See docs/reference/settings.md."
                raise SetupError(f"{path}: there is no setting called {key}. {hint}")
            yield name, value, f"{path}: {key}"
    for name in ACCEPTED:
        if value := os.environ.get(variable := f"AUTOMATA_{name.upper()}"):
            yield name, value, variable
        if flags.get(name) not in (None, ()):
            yield name, flags[name], f"--{name.replace('_', '-')}"


def _convert(value: Any, kind: Any) -> Any:
    if isinstance(value, str):
        about = inspect.type_info(kind)
        value = _from_text(value, about)
        if isinstance(about, inspect.StrType):
            return value  # An argument need not be UTF-8, as msgspec would have it.
    return msgspec.convert(value, kind)


def _from_text(text: str, kind: inspect.Type) -> Any:
    """A setting's value, read from text.

    A flag or a variable can only be text, and a file may quote a number too.
    """
    if "\0" in text:
        raise ValueError(text)
    match kind:
        case inspect.UnionType(types=(unless_none, _)):
            return None if text.strip().lower() == "none" else _from_text(text, unless_none)
        case inspect.BoolType():
            return SWITCH.get(text.strip().lower(), text)
        case inspect.VarTupleType():
            return [part.strip() for part in text.split(",") if part.strip()]
        case inspect.IntType():
            return int(text)
        case inspect.FloatType():
            return float(text)
    return text


def _expected(kind: Any) -> str:
    match inspect.type_info(kind):
        case inspect.UnionType(types=(inspect.IntType(), _)):
            return 'a whole number above 0, or "none"'
        case inspect.BoolType() | inspect.UnionType(types=(inspect.BoolType(), _)):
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
