"""Interpreters: which script they run, and what a script given inline plainly does.

Inline code is read as calls with string literals for arguments. That is enough for the one-liners
that agents write; code that computes its targets is the sandbox's business.
"""

from __future__ import annotations

import posixpath
import re

from actors.runner.guard.call import Call
from actors.runner.guard.checks.databases import names_live_data, sql_writes
from actors.runner.guard.checks.http import judge_request
from actors.runner.guard.expansion import UNKNOWN, is_secret_name, placeholder
from actors.runner.guard.rules import listed
from actors.runner.guard.syntax import UnreadableError

_CODE_OPTIONS = {"python": ("-c",), "php": ("-r",)}
_STRING = r"""'''.*?(?:'''|$)|\"\"\".*?(?:\"\"\"|$)|'(?:[^'\\\n]|\\.)*+'?|"(?:[^"\\\n]|\\.)*+"?"""
_ARGUMENT_CHARACTERS_MAX = 300
_KINDS = ["deletes", "reads", "writes", "copies", "runs", "prints", "requests", "queries"]
_KINDS += ["slack", "github-write", "deploy", "on-a-path"]
_ENVIRONMENT = r"(?:os\.environ|process\.env|\bENV\b|os\.getenv|\bgetenv)"


def interpreter(call: Call) -> None:
    own, script = call.options_before(0), call.from_operand(0)
    options = _CODE_OPTIONS.get(call.name, ("-e", "-E", "-p", "--eval", "--print"))
    for at, argument in enumerate(own.argv):
        if argument == "-m" and call.name == "python" and call.argv[at + 1 :]:
            module = call.argv[at + 1]
            call.run([module.removesuffix(".__main__"), *call.argv[at + 2 :]])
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
        self.bound: dict[str, str] = {}
        for found in re.finditer(r"\b(\w++) ?= ?([^=;\n][^;\n]{0,200})", self.text):
            self.bound.setdefault(found[1], found[2])

    def _set_aside(self, found: re.Match[str]) -> str:
        if found[0][0] not in "'\"`":
            return ""
        self.strings.append(found[0].strip(found[0][0]))
        return f"§{len(self.strings) - 1}§"

    def literals(self, expression: str) -> list[str]:
        """The strings in an expression, through one level of variables."""
        values = []
        for number, name in re.findall(r"§(\d+)§|\b(\w+)", expression):
            source = self.bound.get(name, name)
            if re.search(r"\bhome(?:dir)?\b", source):
                values.append(self.home)
            numbers = [number] if number else re.findall(r"§(\d+)§", source)
            values += [self.strings[int(each)] for each in numbers]
        return values

    def path(self, expression: str) -> str:
        if "mkdtemp" in expression or "mkdtemp" in self.bound.get(expression.strip(), ""):
            return "/tmp/scratch"
        parts = self.literals(expression)
        if not parts or (re.search(r"\b(?:environ|env)\b", expression)):
            return placeholder("path")
        path = posixpath.join(*parts)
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
        found = re.search(r"(?:\((?:[^()]|\([^()]*\))*\)|\b\w+)\.$", before)
        return found[0][:-1] if found else ""


def judge_code(call: Call, source: str) -> None:
    if not source or source == UNKNOWN:
        return
    code = _Code(source, call)
    for found in re.finditer(r"\b(\w++) ?(\(|(?=§))", code.text):
        name = found[1]
        if name == "open" or any(listed(f"code-{kind}", name) for kind in _KINDS):
            arguments, receiver = code.arguments(found.end()), code.receiver(found.start())
            _judge_files(call, code, name, receiver, arguments)
            _judge_effects(call, code, name, receiver, arguments)


def _judge_files(call: Call, code: _Code, name: str, receiver: str, arguments: list[str]) -> None:
    is_module = listed("code-file-module", receiver) or receiver.startswith("(§")
    if listed("code-on-a-path", name):
        path = code.path(receiver)
        call.read(path) if name.startswith("read") else call.write(path)
    elif name == "open":
        modes = code.literals(arguments[1]) if arguments[1:] else []
        writes = any(mode[:1] in ("w", "a", "x") for mode in modes)
        call.write(code.path(arguments[0])) if writes else call.read(code.path(arguments[0]))
    elif listed("code-deletes", name) and (is_module or name not in ("remove", "rm", "delete")):
        recursive = name in ("rmtree", "rm_rf", "rm_r") or "recursive" in "".join(arguments)
        call.delete(code.path(arguments[0] or receiver), recursive=recursive)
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
        live = any(names_live_data(each) for each in code.strings if " " not in each)
        if live and any(map(sql_writes, code.literals(arguments[0])[:1])):
            call.flag("db-write", "writes to a database server that is not on localhost")
    else:
        _judge_library_call(call, code, name)


def _run(call: Call, command: list[str]) -> None:
    try:
        call.run_script(command[0]) if len(command) == 1 else call.run(command)
    except UnreadableError as error:
        # A function called `run` or `exec` may take any text, so bad syntax alone proves nothing.
        if "syntax" not in str(error):
            raise


def _judge_printing(call: Call, code: _Code, printed: str) -> None:
    for found in re.finditer(rf"{_ENVIRONMENT}(?:\.get\(|\(|\[|\.)?(§\d+§|\w*)", printed):
        name = "".join(code.literals(found[1])) or found[1]
        tested = re.search(
            r"\b(?:bool|len|in|if|is|Boolean|keys|sorted|list)\b|!|\?|\.length", printed
        )
        if not tested and (name in ("", "items", "copy") or is_secret_name(name)):
            call.flag("secret-read", "prints secrets from the environment", printed="environment")


def _judge_library_call(call: Call, code: _Code, name: str) -> None:
    mentions = f"{code.text[:2000]} {' '.join(code.strings[:50])}".lower()
    for library, category in (
        ("slack", "slack"),
        ("github", "github-write"),
        ("octokit", "github-write"),
        ("boto3", "deploy"),
    ):
        if library in mentions and listed(f"code-{category}", name):
            call.flag(category, f"calls {name} of the {library} library")
