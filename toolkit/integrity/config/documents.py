"""Reads configuration in any of its formats as one flat table of settings."""

import configparser
import json
import re
import tomllib
from collections import defaultdict
from posixpath import basename
from xml.etree import ElementTree

from toolkit.integrity.languages.catalog import describe
from toolkit.integrity.limits import FileLimitError
from toolkit.integrity.terms import SCALARS, Term

Setting = tuple[str, ...]
VALUES = 100_000
_GRADLE_DEPTH = 20


class InvalidError(FileLimitError):
    """A file does not follow its format."""


def load(path: str, text: str) -> object:
    """Nested dicts and lists, or None for a format that holds no settings."""
    title = basename(path)
    try:
        if not text.strip():
            return None
        if title.endswith(".toml"):
            return tomllib.loads(text)
        if title.endswith((".ini", ".cfg", ".coveragerc")):
            return _ini(text)
        if title.endswith(".json"):
            return json.loads(text)
        if title.endswith((".yml", ".yaml", "rc")):
            return _yaml(text)
        if title.endswith(".xml"):
            return _element(ElementTree.fromstring(text))
        if title.endswith((".gradle", ".gradle.kts")):
            return _gradle(text)
        if re.search(r"\.[cm]?[jt]s$", title):
            return _literal(describe(path).parse(text))
    except (ValueError, configparser.Error, ElementTree.ParseError, RecursionError) as error:
        raise InvalidError(f"it is not valid ({type(error).__name__})") from error
    return None


def flatten(document: object) -> dict[Setting, list[str]]:
    settings: dict[Setting, list[str]] = defaultdict(list)
    waiting: list[tuple[Setting, object]] = [((), document)]
    for _ in range(VALUES):
        if not waiting:
            return dict(settings)
        where, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [((*where, str(key)), each) for key, each in reversed(value.items())]
        elif isinstance(value, list):
            waiting += [(where, each) for each in reversed(value)]
        elif where:
            settings[where].append(str(value))
    raise FileLimitError(f"it holds more than {VALUES:,} values")


def _ini(text: str) -> object:
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(text)
    return {
        title: {key: list(filter(None, value.splitlines())) for key, value in section.items()}
        for title, section in parser.items()
    }


def _yaml(text: str) -> object:
    import yaml  # Slow to import, and seldom needed.

    try:
        document = yaml.load(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise ValueError(error) from error
    flatten(document)  # Refuses aliases that expand without bound.
    return document


def _element(element: ElementTree.Element) -> object:
    """A Maven plugin's settings go under its name."""
    if len(element) == 0:
        return (element.text or "").strip()
    children = [{child.tag.rpartition("}")[2]: _element(child)} for child in element]
    artifact = element.findtext("{*}artifactId") if element.tag.endswith("plugin") else None
    return {artifact: children} if artifact else children


def _gradle(text: str) -> object:
    blocks: list[str] = []
    settings = []
    for line in text.splitlines():
        for statement, brace in re.findall(
            r"([^{};]+|(?=[{}]))([{}]?)", re.sub(r"(^|\s)//.*", "", line)
        ):
            found = re.match(r"([\w.]+)\s*[=(]?(.*)", statement.strip())
            if found:
                values = re.findall(r"[^\s,()'\"]+", found[2].replace(".toBigDecimal", "")) or ["?"]
                owner, _, key = found[1].rpartition(".")
                settings.append({" ".join([*blocks[:_GRADLE_DEPTH], owner]): {key: values}})
            if brace == "{":
                blocks.append(statement.strip())
            elif brace and blocks:
                blocks.pop()
    return settings


def _literal(term: Term) -> object:
    """Every object literal in a JavaScript file, wherever it is exported from."""
    if term.kind == "pair":
        value = term[1]
        return {term[0].text: _literal(value) or value.code}
    if term.kind in SCALARS:
        return term.text
    if term.kind == "spread":
        return None
    return [found for part in term.parts if (found := _literal(part))]
