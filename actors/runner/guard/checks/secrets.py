"""Commands that print the environment, and filters that keep a secret off the screen."""

from __future__ import annotations

import re

from actors.runner.guard.call import Call
from actors.runner.guard.expansion import is_secret_name, placeholder, placeholders
from actors.runner.guard.rules import listed

_EVERYTHING = ("variable", "environment", "file")
_SEARCHES = ("grep", "egrep", "fgrep", "rg")


def environment(call: Call) -> str | None:
    if call.name == "printenv" and call.operands:
        text = "\n".join(call.scope.variables.get(n, placeholder(n)) for n in call.operands)
        prints_text(call, text)
        return text
    if not (call.has("-i") or (call.name == "set" and call.arguments)):
        call.flag("secret-read", "prints the whole environment", printed="environment")
    return None


def hidden_by(call: Call) -> tuple[str, ...]:
    """The kinds of secret in the call's input that do not reach its output."""
    if shows_no_values(call):
        return _EVERYTHING
    if call.name in _SEARCHES and not call.has("-v"):
        wanted = " ".join([*call.operands, *call.values("-e")]).lower()
        narrow = sum(map(str.isalpha, wanted)) > 1
        return ("environment",) if narrow and not listed("secret-topic", wanted) else ()
    return () if listed("filter", call.name) else ("variable",)


def shows_no_values(call: Call) -> bool:
    """Counts, checksums, is-set tests, and the names to the left of `=`."""
    script = " ".join([*call.operands[:1], *call.values("-e")])
    if call.name in _SEARCHES:
        quiet = ("-q", "-c", "-l", "-L", "--quiet", "--count", "--files-with-matches", "--files")
        only_names = call.has("-o") and script.startswith("^") and "." not in script
        return call.has(*quiet) or (only_names and not script.rpartition("]")[2].strip("+*=$"))
    if call.name == "cut":
        return call.values("-d") == ["="] and call.values("-f") == ["1"]
    if call.name in ("awk", "gawk"):
        return call.values("-F") == ["="] and "$1" in script and not re.search(r"\$[02-9]", script)
    if call.name == "sed":
        return bool(re.fullmatch(r"s(.)=\.[*+]\$?\1[^&\\]*\1g?", script))
    return call.name in ("wc", "md5sum", "shasum", "sha1sum", "sha256sum")


def cut(call: Call) -> None:
    if not shows_no_values(call):
        for path in call.operands:
            call.read(path, printed=True)


def private_key(call: Call) -> None:
    shows_key = call.has("-text") or not call.has("-pubout", "-noout")
    if shows_key and call.operands[:1] in (["rsa"], ["ec"], ["pkey"], ["pkcs8"], ["pkcs12"]):
        for path in call.values("-in"):
            call.read(path)


def prints_text(call: Call, text: str) -> None:
    for name in filter(is_secret_name, placeholders(text)):
        call.flag("secret-read", f"prints ${name}", printed="variable")
