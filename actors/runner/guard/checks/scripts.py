"""Interpreters: which script they run, and what a script given inline plainly does.

Inline code is read as calls with string literals for arguments. That is enough for the one-liners
that agents write; code that computes its targets is the sandbox's business.
"""

from __future__ import annotations

import re
from functools import cache

from actors.runner.guard.call import Call
from actors.runner.guard.checks.databases import names_live_data, sql_writes
from actors.runner.guard.checks.http import judge_request
from actors.runner.guard.expansion import UNKNOWN, is_secret_name, placeholder
from actors.runner.guard.parser import parse
from actors.runner.guard.rules import listed
from actors.runner.guard.syntax import UnreadableError

_CODE_OPTIONS = {"python": ("-c",), "php": ("-r",)}
_STRING = r"""'''.*?(?:'''|$)|\"\"\".*?(?:\"\"\"|$)|'(?:[^'\\\n]|\\.)*+'?|"(?:[^"\\\n]|\\.)*+"?"""
_SOURCE_CHARACTERS_MAX = 200_000
_ARGUMENT_CHARACTERS_MAX = 300
_KINDS = ["deletes", "reads", "writes", "copies", "runs", "prints", "requests", "queries"]
_KINDS += ["slack", "github-write", "git-push", "deploy", "on-a-path"]
_FOLDERS = dict.fromkeys(("mkdtemp", "mkdtempSync", "gettempdir", "tmpdir"), "/tmp/scratch")
_FOLDERS |= {"home": "~", "homedir": "~"}
_ENVIRONMENT = r"""(?:os\.environ|process\.env|\bENV\b|getenv)(?:\.get\(|[(\[.])?['"]?(§\d+§|\w*)"""
# A secret's value or every value, and nothing made from them such as a length or a client.
_ONLY_ENVIRONMENT = (
    r"(?:os\.environ|os\.getenv|process\.env)"
    r"(?:\.items\(\)\]?|(?:\.get)?[(\[]§\d+§[^()\]]*[)\]]|\.[A-Z_]+)"
)
_LIBRARIES = {"slack": ("slack",), "github-write": ("github", "octokit"), "deploy": ("boto3",)}
_LIBRARIES |= {"git-push": ("git",)}


def interpreter(call: Call) -> None:
    own, script = call.options_before(0), call.from_operand(0)
    options = _CODE_OPTIONS.get(call.name, ("-e", "-E", "-p", "--eval", "--print"))
    if call.name == "python" and (modules := own.values("-m")):
        after = call.argv.index(modules[0], 1) + 1 if modules[0] in call.arguments else 2
        call.run([modules[0], *call.argv[after:]])
        return
    if own.has("--help", "--check") or (own.has("-c") and call.name != "python"):
        return
    if codes := [code for code in own.values(*options) if code]:
        printing = call.name == "node" and own.has("-p", "--print")
        judge_code(call, "\n".join(f"print({code})" if printing else code for code in codes))
        _touch_line_by_line(call, own)
    elif script[:1] in ([], ["-"]):
        judge_code(call, call.stdin or "")
    elif written := call.inspection.files_written.get(call.path(script[0])):
        judge_code(call, written)
    elif not own.has("--test"):
        call.run(script)


def _touch_line_by_line(call: Call, own: Call) -> None:
    if call.name in ("perl", "ruby"):
        for path in call.operands:
            call.write(path) if own.has("-i") else call.read(path)


class _Code:
    """Source with comments dropped and each string literal replaced by its number in `§`s."""

    def __init__(self, source: str, call: Call) -> None:
        self.strings: list[str] = []
        self.home = call.scope.variables["HOME"]
        hashed = call.name in ("python", "ruby", "perl")
        extra = r"#[^\n]*" if hashed else r"`[^`]*+`?|//[^\n]*"
        self.text = re.sub(rf"(?s){_STRING}|{extra}|§", self._set_aside, source)
        packages = [each for each in self.strings if each.startswith("@")]
        self.imports = " ".join([*re.findall(r"(?:import|from) (\w+)", self.text), *packages])
        self.names_live_data = cache(
            lambda: any(names_live_data(each) for each in self.strings if " " not in each)
        )
        self.bound: dict[str, str] = {}
        for found in re.finditer(r"\b(\w++)(?: ?= ?| in )(?=([^=;\n][^;:\n]{0,200}))", self.text):
            if not found[1].isdigit():
                self.bound.setdefault(found[1], found[2])
        self.from_environment = {
            name: value
            for name, value in self.bound.items()
            if re.fullmatch(_ONLY_ENVIRONMENT, value.strip())
        }

    def _set_aside(self, found: re.Match[str]) -> str:
        if found[0][0] not in "'\"`":
            return ""
        self.strings.append(found[0].strip(found[0][0]))
        return f"§{len(self.strings) - 1}§"

    def literals(self, expression: str) -> list[str]:
        """The strings in an expression, through one level of variables."""
        resolved = re.sub(r"\b\w+", lambda name: self.bound.get(name[0], name[0]), expression)
        return [self.strings[int(number)] for number in re.findall(r"§(\d+)§", resolved)]

    def path(self, expression: str, depth: int = 0) -> str:
        """Joins the strings in an expression, with a placeholder for each unknown variable."""
        parts = []
        expression = re.sub(r"require\(§\d+§\)", "", expression)
        for number, name, after in re.findall(r"§(\d+)§|\b([A-Za-z_]\w*+)([(.=:]?)", expression):
            if number:
                parts.append(self.strings[int(number)])
            elif name in _FOLDERS:
                parts.append(_FOLDERS[name])
            elif name in self.bound and after != "=" and depth < 2 and len(parts) < 4:
                parts.append(self.path(self.bound[name], depth + 1))
            elif name in ("environ", "env", "getenv", "argv") or not (
                after or parts or name == "glob"
            ):
                parts.append(placeholder("path"))
        path = "/".join(parts) or placeholder("path")
        return self.home + path[1:] if path.startswith("~") else path

    def arguments(self, start: int) -> list[str]:
        """The arguments of the call whose bracket opens just before `start`."""
        arguments, depth = [""], 0
        for character in self.text[start : start + _ARGUMENT_CHARACTERS_MAX]:
            depth += (character in "([{") - (character in ")]}")
            if depth < 0:
                break
            if character == "," and not depth:
                arguments.append("")
            else:
                arguments[-1] += character
        return arguments

    def receiver(self, end: int) -> str:
        """What a method is called on: `Path("x")` or `p`."""
        before = self.text[max(0, end - 100) : end]
        found = before.endswith(".") and re.search(
            r"(?:\((?:[^()]|\([^()]*\))*\)|\b\w+)\.$", before
        )
        return found[0][:-1] if found else ""


def judge_code(call: Call, source: str) -> None:
    if not source or source == UNKNOWN:
        return
    if len(source) > _SOURCE_CHARACTERS_MAX:
        raise UnreadableError(
            f"an inline script is over {_SOURCE_CHARACTERS_MAX:,} characters long"
        )
    code = _Code(source, call)
    for found in re.finditer(r"\b(\w++) ?(\(|(?=§|glob §|ENV\b))", code.text):
        name = found[1]
        if name == "open" or any(listed(f"code-{kind}", name) for kind in _KINDS):
            arguments, receiver = code.arguments(found.end()), code.receiver(found.start())
            _judge_files(call, code, name, receiver, arguments)
            _judge_effects(call, code, name, receiver, arguments)


def _judge_files(call: Call, code: _Code, name: str, receiver: str, arguments: list[str]) -> None:
    required = code.literals(receiver) if receiver.startswith("(") else []
    is_module = any(listed("code-file-module", each) for each in (receiver, *required))
    if listed("code-on-a-path", name):
        path = code.path(receiver)
        call.read(path) if name.startswith("read") else call.write(path)
    elif name == "open":
        target, *rest = [receiver, *arguments] if receiver and not is_module else arguments
        writes = any(mode[:1] in ("w", "a", "x") for mode in code.literals("".join(rest[:1])))
        call.write(code.path(target)) if writes else call.read(code.path(target))
    elif listed("code-deletes", name) and (is_module or name not in ("remove", "rm", "delete")):
        recursive = name in ("rmtree", "rm_rf", "rm_r") or "recursive" in "".join(arguments)
        call.delete(
            code.path(receiver if receiver and not is_module else arguments[0]), recursive=recursive
        )
    elif name == "dotenv_values" and not arguments[0]:
        call.read(".env")
    elif listed("code-reads", name):
        call.read(code.path(arguments[0]))
    elif listed("code-writes", name) and (is_module or name != "write"):
        call.write(code.path(arguments[0]))
    elif listed("code-copies", name) and is_module and arguments[1:]:
        call.read(code.path(arguments[0]))
        call.write(code.path(arguments[1]))


def _judge_effects(call: Call, code: _Code, name: str, receiver: str, arguments: list[str]) -> None:
    whole = ",".join(arguments)
    if listed("code-runs", name) and not receiver.endswith(("re", "db", "asyncio")):
        lists = [each for each in arguments[1:2] if each.strip().startswith(("[", "§"))]
        _run(call, code.literals(",".join([arguments[0], *lists])))
    elif listed("code-prints", name):
        _judge_printing(call, code, whole)
    elif listed("code-requests", name):
        methods = [
            each
            for each in code.literals(whole)
            if each.upper() in ("POST", "PUT", "PATCH", "DELETE")
        ]
        sends = name in ("post", "put", "patch", "delete") or "data" in whole or methods
        for target in code.literals(arguments[0]) + re.findall(r"env\.(\w+)", arguments[0]):
            url = placeholder(target) if target.isupper() else target
            judge_request(call, "POST" if sends else "GET", url, " ".join(code.literals(whole)))
    elif listed("code-queries", name):
        is_sqlite = "sqlite" in code.imports or "duckdb" in code.imports
        writes = any(map(sql_writes, code.literals(arguments[0])[:1]))
        if writes and not is_sqlite and code.names_live_data():
            call.flag("db-write")
    else:
        _judge_library_call(call, code, name)


def _run(call: Call, command: list[str]) -> None:
    if len(command) != 1:
        call.run(command)
        return
    try:
        parse(command[0])
    except UnreadableError:
        return  # A function called `run` or `exec` may take any text.
    call.run_script(command[0])


def _judge_printing(call: Call, code: _Code, printed: str) -> None:
    if re.search(r"\b(?:bool|len|in|if|is|Boolean|keys|sorted|list|length|env=)\b|!|\?", printed):
        return
    templates = [each for each in code.literals(printed) if "{" in each]
    names = re.findall(r"(?:^|[,{+]) ?(\w+) ?(?=$|[,}+]|\[:)", ",".join([printed, *templates]))
    values = [code.from_environment.get(name, "") for name in names]
    for found in re.finditer(_ENVIRONMENT, " ".join([printed, *templates, *values])):
        name = "".join(code.literals(found[1])) or found[1]
        if name in ("", "items", "copy", "to_h", "inspect") or is_secret_name(name):
            call.flag("secret-read", "prints secrets from the environment", printed="environment")
            return


def _judge_library_call(call: Call, code: _Code, name: str) -> None:
    for category, libraries in _LIBRARIES.items():
        if listed(f"code-{category}", name) and any(each in code.imports for each in libraries):
            call.flag(category)
