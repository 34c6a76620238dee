"""Interpreters: which script they run, and what a script given inline plainly does."""

from __future__ import annotations

import re
from functools import cached_property

from toolkit.guard.call import ProgramCall
from toolkit.guard.expansion import UNKNOWN, is_secret_name, placeholder
from toolkit.guard.inspection import ENVIRONMENT
from toolkit.guard.programs.databases import names_live_data, sql_writes
from toolkit.guard.programs.http import WRITING, judge_request
from toolkit.guard.programs.inline_code import Code
from toolkit.guard.rules import listed
from toolkit.shell.limits import INLINE_SCRIPT_CHARACTERS_MAX, UnreadableError
from toolkit.shell.parser import parse

_CODE_OPTIONS = {"python": ("-c",), "php": ("-r",)}
_USUAL_CODE_OPTIONS = ("-e", "-E", "-p", "--eval", "--print")
# Each of these has a list of functions in names.txt, called [code-KIND].
_FILE_KINDS = ("on-a-path", "deletes", "reads", "writes", "copies")
_OTHER_KINDS = ("runs", "prints", "requests", "queries")
_LIBRARIES = {
    "slack": ("slack",),
    "github-write": ("github", "octokit"),
    "git-push": ("git",),
    "deploy": ("boto3",),
}
# A use of the environment. Its group is the variable's name, or the method that is called.
_USES_ENVIRONMENT = (
    r"""(?:os\.environ|process\.env|\bENV\b|getenv)(?:\.get\(|[(\[.])?['"]?(§\d+§|\w*)"""
)
# A secret's value or every value, and nothing made from them such as a length or a client.
_ONLY_ENVIRONMENT = (
    r"(?:os\.environ|os\.getenv|process\.env)"
    r"(?:\.items\(\)\]?|(?:\.get)?[(\[]§\d+§[^()\]]*[)\]]|\.[A-Z_]+)"
)
# A test, a length or the names, which show no value.
_HIDES_VALUES = r"\b(?:bool|len|in|if|is|Boolean|keys|sorted|list|length|env=)\b|!|\?"
# A variable that stands alone in an argument, a sum or a template's braces.
_BARE_VARIABLE = r"(?:^|[,{+]) ?(\w+) ?(?=$|[,}+]|\[:)"


def interpreter(call: ProgramCall) -> None:
    own, script = call.options_before(0), call.from_operand(0)
    options = _CODE_OPTIONS.get(call.name, _USUAL_CODE_OPTIONS)
    if call.name == "python" and (modules := own.values("-m")):
        is_attached = modules[0] not in call.arguments  # As in `python -mpytest`.
        after = 2 if is_attached else call.argv.index(modules[0], 1) + 1
        call.run([modules[0], *call.argv[after:]])
        return
    if own.has("--help", "--check") or (own.has("-c") and call.name != "python"):
        return
    if codes := [code for code in own.values(*options) if code]:
        printing = call.name == "node" and own.has("-p", "--print")
        _judge_code(call, "\n".join(f"print({code})" if printing else code for code in codes))
        _touch_line_by_line(call, own)
    elif script[:1] in ([], ["-"]):
        _judge_code(call, call.stdin or "")
    elif written := call.content(script[0]):
        _judge_code(call, written)
    elif not own.has("--test"):
        call.run(script)


def _touch_line_by_line(call: ProgramCall, own: ProgramCall) -> None:
    if call.name in ("perl", "ruby"):
        touch = call.write if own.has("-i") else call.read
        for path in call.operands:
            touch(path)


def _judge_code(call: ProgramCall, source: str) -> None:
    if len(source) > INLINE_SCRIPT_CHARACTERS_MAX:
        limit = f"{INLINE_SCRIPT_CHARACTERS_MAX:,}"
        raise UnreadableError(f"an inline script is over {limit} characters long")
    if source and source != UNKNOWN:
        _Script(call, Code(source, call.name, call.scope.variables["HOME"])).judge()


def _is_of_kind(name: str, *kinds: str) -> bool:
    return any(listed(f"code-{kind}", name) for kind in kinds)


class _Script:
    """Records, on the interpreter's call, what the functions that the code calls would do."""

    def __init__(self, call: ProgramCall, code: Code) -> None:
        self.call, self.code = call, code

    def judge(self) -> None:
        for each in self.code.calls():
            if each.name == "open" or _is_of_kind(each.name, *_FILE_KINDS):
                self._touch_files(each.name, each.receiver(), each.arguments())
            elif _is_of_kind(each.name, *_OTHER_KINDS):
                self._act(each.name, each.receiver(), each.arguments())
            else:
                self._use_library(each.name)

    def _touch_files(self, name: str, receiver: str, arguments: list[str]) -> None:
        call, code = self.call, self.code
        required = code.literals(receiver) if receiver.startswith("(") else []  # require("fs")
        is_module = any(listed("code-file-module", each) for each in (receiver, *required))
        # `Path("x").unlink()` has its file before the dot, and `os.unlink("x")` after it.
        subject, *rest = [receiver, *arguments] if receiver and not is_module else arguments
        if _is_of_kind(name, "on-a-path"):
            touch = call.read if name.startswith("read") else call.write
            touch(code.path(receiver))
        elif name == "open":
            modes = code.literals("".join(rest[:1]))
            touch = call.write if any(mode[:1] in ("w", "a", "x") for mode in modes) else call.read
            touch(code.path(subject))
        elif _is_of_kind(name, "deletes") and (is_module or name not in ("remove", "rm")):
            recursive = name in ("rmtree", "rm_rf", "rm_r") or "recursive" in "".join(arguments)
            call.delete(code.path(subject), recursive=recursive)
        elif name == "dotenv_values" and not arguments[0]:
            call.read(".env")
        elif _is_of_kind(name, "reads"):
            call.read(code.path(arguments[0]))
        elif _is_of_kind(name, "writes") and (is_module or name != "write"):
            call.write(code.path(arguments[0]))
        elif _is_of_kind(name, "copies") and is_module and arguments[1:]:
            call.read(code.path(arguments[0]))
            call.write(code.path(arguments[1]))

    def _act(self, name: str, receiver: str, arguments: list[str]) -> None:
        if _is_of_kind(name, "runs") and not receiver.endswith(("re", "db", "asyncio")):
            self._run(arguments)
        elif _is_of_kind(name, "prints"):
            self._print(",".join(arguments))
        elif _is_of_kind(name, "requests"):
            self._request(name, arguments)
        elif _is_of_kind(name, "queries"):
            statements = self.code.literals(arguments[0])[:1]
            if any(map(sql_writes, statements)) and self._uses_live_database:
                self.call.flag("db-write")

    def _run(self, arguments: list[str]) -> None:
        """Judge `run(["git", "push"])`, `spawn("git", ["push"])` or `system("git push")`."""
        more = [each for each in arguments[1:2] if each.strip().startswith(("[", "§"))]
        command = self.code.literals(",".join([arguments[0], *more]))
        if len(command) != 1:
            self.call.run(command)
            return
        try:
            parse(command[0])
        except UnreadableError:
            return  # A function called `run` or `exec` may take any text.
        self.call.run_script(command[0])

    def _print(self, printed: str) -> None:
        if re.search(_HIDES_VALUES, printed):
            return
        templates = [each for each in self.code.literals(printed) if "{" in each]
        names = re.findall(_BARE_VARIABLE, ",".join([printed, *templates]))
        values = [self.code.variables.get(name, "").strip() for name in names]
        from_environment = [each for each in values if re.fullmatch(_ONLY_ENVIRONMENT, each)]
        for key in re.findall(
            _USES_ENVIRONMENT, " ".join([printed, *templates, *from_environment])
        ):
            name = "".join(self.code.literals(key)) or key
            if name in ("", "items", "copy", "to_h", "inspect") or is_secret_name(name):
                what = "prints secrets from the environment"
                self.call.flag("secret-read", what, printed=ENVIRONMENT)
                return

    def _request(self, name: str, arguments: list[str]) -> None:
        whole = ",".join(arguments)
        texts = self.code.literals(whole)
        sends = "data" in whole or any(each.upper() in WRITING for each in (name, *texts))
        for target in self.code.literals(arguments[0]) + re.findall(r"env\.(\w+)", arguments[0]):
            url = placeholder(target) if target.isupper() else target  # A variable's name.
            judge_request(self.call, "POST" if sends else "GET", url, " ".join(texts))

    @cached_property
    def _uses_live_database(self) -> bool:
        if "sqlite" in self.code.imports or "duckdb" in self.code.imports:
            return False
        return any(names_live_data(each) for each in self.code.strings if " " not in each)

    def _use_library(self, name: str) -> None:
        for category, libraries in _LIBRARIES.items():
            if _is_of_kind(name, category) and any(each in self.code.imports for each in libraries):
                self.call.flag(category)
