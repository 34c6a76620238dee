"""Walks a shell script in order, following directories, variables and pipes, and runs nothing."""

from __future__ import annotations

from actors.runner.guard.call import Call, Finding, Inspection, Scope
from actors.runner.guard.effects import apply_rules
from actors.runner.guard.expansion import UNKNOWN, Expander, array, placeholder
from actors.runner.guard.lexer import NESTING_MAX, limit_pieces
from actors.runner.guard.parser import parse
from actors.runner.guard.places import Places
from actors.runner.guard.syntax import (
    Block,
    Command,
    Function,
    Node,
    Pipeline,
    Redirect,
    Script,
    UnreadableError,
)

COMMAND_CHARACTERS_MAX = 1_000_000
COMMANDS_MAX = 10_000
PIPELINE_MAX = 100
_SETS_VARIABLES = ("export", "local", "declare", "typeset", "readonly", "read")


class Walker(Inspection):
    """Each method returns what the command would print, or None where that is unknown."""

    def __init__(self, places: Places) -> None:
        super().__init__(places)
        self.depth = self.commands = self.characters = self.words = 0
        self.uncalled: dict[Node, Scope] = {}
        self.active: set[Node] = set()
        self.piped_from: list[int] = []  # Where each open pipeline's findings start.

    def inspect(self, text: str, scope: Scope) -> None:
        self.run_script(text, scope, None)
        while self.deferred:
            self.run_script(*self.deferred.pop(), None)
        while self.uncalled:  # `export -f` and the like can still run them.
            body, defined_in = self.uncalled.popitem()
            self._call_function(body, [], defined_in, None)

    def run_script(self, text: str, scope: Scope, stdin: str | None) -> str | None:
        if len(text) > COMMAND_CHARACTERS_MAX:
            raise UnreadableError(f"it is longer than {COMMAND_CHARACTERS_MAX:,} characters")
        return self._script(parse(text, self.depth), scope, stdin)

    def run(self, argv: list[str], scope: Scope, stdin: str | None) -> str | None:
        while argv and "=" in argv[0] and argv[0].partition("=")[0].isidentifier():
            name, _, value = argv[0].partition("=")
            scope, argv = scope.child({name: value}), argv[1:]
            self._spend(len(argv))
        if not argv:
            return ""
        self._spend(sum(map(len, argv)) + len(stdin or ""))
        self.words += len(argv)
        limit_pieces(self.words)
        self.depth += 1
        if self.depth > NESTING_MAX:
            raise UnreadableError(f"it is nested more than {NESTING_MAX} deep")
        if body := scope.functions.get(argv[0]):
            output = self._call_function(body, argv, scope, stdin)
        else:
            call = Call(argv, scope, self, stdin)
            self.findings.append(Finding("", "runs", call.line))
            self._forget_hidden_secrets(call)
            output = apply_rules(call)
        self.depth -= 1
        return output

    def _spend(self, characters: int) -> None:
        self.commands += 1
        self.characters += characters
        if self.commands > COMMANDS_MAX or self.characters > 10 * COMMAND_CHARACTERS_MAX:
            raise UnreadableError(f"it would run over {COMMANDS_MAX:,} commands, or huge ones")

    def _forget_hidden_secrets(self, call: Call) -> None:
        start = self.piped_from[-1] if self.piped_from and call.stdin is not None else None
        if start is not None and any(finding.printed for finding in self.findings[start:]):
            from actors.runner.guard.checks.secrets import hidden_by

            self._forget(start, hidden_by(call))

    def _forget(self, start: int, kinds: tuple[str, ...]) -> None:
        self.findings[start:] = [f for f in self.findings[start:] if f.printed not in kinds]

    def _call_function(
        self, body: Node, argv: list[str], scope: Scope, stdin: str | None
    ) -> str | None:
        self.uncalled.pop(body, None)
        if body in self.active:
            return None
        self.active.add(body)
        scope.variables |= positional(argv)
        output = self._node(body, scope, stdin)
        self.active.remove(body)
        return output

    def _script(self, script: Script, scope: Scope, stdin: str | None) -> str | None:
        outputs = [self._pipeline(pipeline, scope, stdin) for pipeline in script]
        # In `$(git rev-parse --show-toplevel || pwd)` only one of them prints.
        return "".join(dict.fromkeys(UNKNOWN if each is None else each for each in outputs))

    def _pipeline(self, pipeline: Pipeline, scope: Scope, stdin: str | None) -> str | None:
        if len(pipeline) > PIPELINE_MAX:
            raise UnreadableError(f"a pipeline has more than {PIPELINE_MAX} commands")
        if len(pipeline) == 1:
            return self._node(pipeline[0], scope, stdin)
        self.piped_from.append(len(self.findings))
        for node in pipeline:
            output = self._node(node, scope.child(), stdin)
            stdin = UNKNOWN if output is None else output
        self.piped_from.pop()
        return stdin

    def _expander(self, scope: Scope) -> Expander:
        def capture(script: Script) -> str:
            start = len(self.findings)
            output = self._script(script, scope.child(), None)
            self._forget(start, ("variable",))  # The output carries the variable's placeholder on.
            return UNKNOWN if output is None else output

        return Expander(scope.variables, capture)

    def _node(self, node: Node, scope: Scope, stdin: str | None) -> str | None:
        self._spend(0)
        if isinstance(node, Function):
            scope.functions[node.name] = node.body
            self.uncalled[node.body] = scope
            return ""
        expander = self._expander(scope)
        argv = expander.arguments(node.words)
        owner = Call(argv if argv and isinstance(node, Command) else [""], scope, self)
        start = len(self.findings)
        stdin, destination = self._redirect(node.redirects, owner, expander, stdin)
        if isinstance(node, Block):
            output = self._block(node, argv, scope, stdin)
        else:
            output = self._command(node, argv, scope, stdin)
        if destination == "/dev/null":
            self._forget(start, ("variable", "environment", "file"))
        elif destination and output:
            self.files_written[destination] = output
        return "" if destination else output

    def _redirect(
        self, redirects: list[Redirect], owner: Call, expander: Expander, stdin: str | None
    ) -> tuple[str | None, str]:
        """The command's input, and the file that takes its output."""
        destination = ""
        for redirect in redirects:
            self.words += len(redirect.target)
            limit_pieces(self.words)
            target = expander.text(redirect.target)
            if redirect.operator.startswith("<<"):
                stdin = target
            elif redirect.operator.endswith("&") and target.rstrip("-").isdigit():
                continue
            elif redirect.operator == "<":
                if owner.name != "wc":
                    owner.read(target)
                known = self.files_written.get(owner.path(target), UNKNOWN)
                stdin = None if target == "/dev/null" else known
            else:
                owner.write(target)
                destination = (
                    owner.path(target) if redirect.descriptor in ("", "1") else destination
                )
        return stdin, destination

    def _block(self, block: Block, items: list[str], scope: Scope, stdin: str | None) -> str | None:
        if not block.variable:
            return self._script(block.body, scope.child() if block.subshell else scope, stdin)
        for item in dict.fromkeys(items) or [placeholder(block.variable)]:
            scope.variables[block.variable] = item
            self._script(block.body, scope, stdin)
        return None

    def _command(
        self, command: Command, argv: list[str], scope: Scope, stdin: str | None
    ) -> str | None:
        if command.assignments and argv and argv[0] not in _SETS_VARIABLES:
            scope = scope.child()
        expander = self._expander(scope)
        for name, words in command.assignments:
            one = len(words) == 1
            value = expander.text(words[0]) if one else array(expander.arguments(words))
            scope.variables[name] = value
        return self.run(argv, scope, stdin)


def positional(argv: list[str]) -> dict[str, str]:
    """`$0`, `$1` and `$@` for a script or a function that is called with `argv`."""
    if len(argv) < 2:
        return {}
    return {str(index): value for index, value in enumerate(argv)} | {"@": array(argv[1:])}
