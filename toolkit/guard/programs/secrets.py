"""Commands that print the environment, and filters that keep a secret off the screen."""

from __future__ import annotations

import re

from toolkit.guard.call import ProgramCall
from toolkit.guard.expansion import is_secret_name, placeholder, placeholders
from toolkit.guard.inspection import ENVIRONMENT, PRINTED_KINDS, VARIABLE
from toolkit.guard.rules import listed

_SEARCHES = ("grep", "egrep", "fgrep", "rg")


def environment(call: ProgramCall) -> str | None:
    if call.name == "printenv" and call.operands:
        known = call.scope.variables
        text = "\n".join(known.get(name, placeholder(name)) for name in call.operands)
        prints_text(call, text)
        return text
    if not (call.has("-i") or (call.name == "set" and call.arguments)):
        prints_environment(call)
    return None


def hidden_by(call: ProgramCall) -> tuple[str, ...]:
    """The kinds of secret in the call's input that do not reach its output."""
    if shows_no_values(call):
        return PRINTED_KINDS
    if call.name in _SEARCHES and not call.has("-v"):
        wanted = " ".join([*call.operands, *call.values("-e")]).lower()
        narrow = sum(map(str.isalpha, wanted)) > 1
        return (ENVIRONMENT,) if narrow and not listed("secret-topic", wanted) else ()
    return () if listed("filter", call.name) else (VARIABLE,)


def shows_no_values(call: ProgramCall) -> bool:
    """Counts, checksums, is-set tests, and the names to the left of `=`."""
    script = " ".join([*call.operands[:1], *call.values("-e")])
    if call.name in _SEARCHES:
        quiet = ("-q", "-c", "-l", "-L", "--quiet", "--count", "--files-with-matches", "--files")
        return call.has(*quiet) or (call.has("-o") and _matches_only_names(script))
    if call.name == "cut":
        return call.values("-d") == ["="] and call.values("-f") == ["1"]
    if call.name in ("awk", "gawk"):
        return call.values("-F") == ["="] and "$1" in script and not re.search(r"\$[02-9]", script)
    if call.name == "sed":  # Such as `s/=.*/=hidden/`.
        return bool(re.fullmatch(r"s(.)=\.[*+]\$?\1[^&\\]*\1g?", script))
    return call.name in ("wc", "md5sum", "shasum", "sha1sum", "sha256sum")


def _matches_only_names(pattern: str) -> bool:
    """Such as `^[A-Z_]+=`."""
    after_class = pattern.rpartition("]")[2]
    return pattern.startswith("^") and "." not in pattern and not after_class.strip("+*=$")


def cut(call: ProgramCall) -> None:
    if not shows_no_values(call):
        for path in call.operands:
            call.read(path, printed=True)


def private_key(call: ProgramCall) -> None:
    shows_key = call.has("-text") or not call.has("-pubout", "-noout")
    if shows_key and call.operands[:1] in (["rsa"], ["ec"], ["pkey"], ["pkcs8"], ["pkcs12"]):
        for path in call.values("-in"):
            call.read(path)


def prints_text(call: ProgramCall, text: str) -> None:
    for name in filter(is_secret_name, placeholders(text)):
        call.flag("secret-read", f"prints ${name}", printed=VARIABLE)


def prints_environment(call: ProgramCall) -> None:
    call.flag("secret-read", "prints the whole environment", printed=ENVIRONMENT)
