"""Walks a shell script in order, following directories, variables and pipes, and runs nothing."""

from __future__ import annotations

from toolkit.guard.call import ProgramCall
from toolkit.guard.effects import apply_rules
from toolkit.guard.expansion import UNKNOWN, Expander, array, placeholder, positional
from toolkit.guard.inspection import PRINTED_KINDS, VARIABLE, GuardFinding, Inspection, ShellState
from toolkit.guard.places import Places
from toolkit.shell import limits
from toolkit.shell.limits import Limit, UnreadableError
from toolkit.shell.parser import parse
from toolkit.shell.syntax import Assignment, Block, Command, Function, Node, Pipeline, Script

_SETS_VARIABLES = ("export", "local", "declare", "typeset", "readonly", "read")
_NULL = "/dev/null"


class _Streams:
    """A command's input, and the file that takes its output if that is redirected."""

    def __init__(self, stdin: str | None) -> None:
        self.stdin, self.file, self.appends = stdin, "", False


class Walker(Inspection):
    """Follows a parsed script.

    Each method returns what the command would print, or None where that is unknown.
    """

    def __init__(self, places: Places, *, owner_present: bool) -> None:
        super().__init__(places, owner_present=owner_present)
        self._nesting, self._words = limits.Nesting(), limits.word_limit()
        self._commands = Limit(limits.COMMANDS_MAX, "it would run over {} commands")
        self._uncalled_functions: dict[Node, ShellState] = {}
        self._running_functions: set[Node] = set()

    def inspect(self, text: str, scope: ShellState) -> None:
        self.run_script(text, scope, None)
        while self.traps:
            handler, set_in = self.traps.pop()
            self.run_script(handler, set_in, None)
        while self._uncalled_functions:  # `export -f` and the like can still run them.
            body, defined_in = self._uncalled_functions.popitem()
            self._call_function(body, [], defined_in, None)

    def run_script(self, text: str, scope: ShellState, stdin: str | None) -> str | None:
        if len(text) > limits.COMMAND_CHARACTERS_MAX:
            raise UnreadableError(f"it is longer than {limits.COMMAND_CHARACTERS_MAX:,} characters")
        return self._script(parse(text, self._nesting.count), scope, stdin)

    def run(self, argv: list[str], scope: ShellState, stdin: str | None) -> str | None:
        self._words.add(len(argv))
        self.characters.add(sum(map(len, argv)) + len(stdin or ""))
        if variables := _leading_assignments(argv):  # As after `env` or `sudo`.
            scope, argv = scope.child(dict(variables)), argv[len(variables) :]
        if not argv:
            return ""
        self._commands.add()
        with self._nesting:
            if body := scope.functions.get(argv[0]):
                return self._call_function(body, argv, scope, stdin)
            call = ProgramCall(argv, scope, self, stdin)
            self.findings.append(GuardFinding("", "runs", call.line))
            self._filter_secrets(call)
            return apply_rules(call)

    def _filter_secrets(self, call: ProgramCall) -> None:
        """Apply a filter to the secrets printed so far.

        A command in a pipeline may keep what the earlier ones print off the screen.
        """
        if not self.pipeline_starts or call.stdin is None:
            return
        start = self.pipeline_starts[-1]
        if any(finding.printed for finding in self.findings[start:]):
            from toolkit.guard.programs.secrets import hidden_by

            self.hide_printed(start, hidden_by(call))

    def _call_function(
        self, body: Node, argv: list[str], scope: ShellState, stdin: str | None
    ) -> str | None:
        self._uncalled_functions.pop(body, None)
        if body in self._running_functions:
            return None
        self._running_functions.add(body)
        callers_shadowed, scope.shadowed = scope.shadowed, {}
        for name, value in positional(argv).items():
            scope.assign(name, value, local=True)
        output = self._node(body, scope, stdin)
        for name, hidden in scope.shadowed.items():
            scope.assign(name, hidden)
        scope.shadowed = callers_shadowed
        self._running_functions.remove(body)
        return output

    def _script(self, script: Script, scope: ShellState, stdin: str | None) -> str | None:
        outputs = [self._pipeline(pipeline, scope, stdin) for pipeline in script]
        # In `$(git rev-parse --show-toplevel || pwd)` only one of them prints.
        return "".join(dict.fromkeys(UNKNOWN if each is None else each for each in outputs))

    def _pipeline(self, pipeline: Pipeline, scope: ShellState, stdin: str | None) -> str | None:
        if len(pipeline) > limits.PIPELINE_MAX:
            raise UnreadableError(f"a pipeline has more than {limits.PIPELINE_MAX} commands")
        if len(pipeline) == 1:
            return self._node(pipeline[0], scope, stdin)
        self.pipeline_starts.append(len(self.findings))
        for node in pipeline:
            output = self._node(node, scope.child(), stdin)
            stdin = UNKNOWN if output is None else output
        self.pipeline_starts.pop()
        return stdin

    def _expander(self, scope: ShellState) -> Expander:
        def capture(script: Script) -> str:
            start = len(self.findings)
            output = self._script(script, scope.child(), None)
            self.hide_printed(start, (VARIABLE,))  # The output carries its placeholder on.
            return UNKNOWN if output is None else output

        return Expander(scope.variables, capture)

    def _node(self, node: Node, scope: ShellState, stdin: str | None) -> str | None:
        if isinstance(node, Function):
            self._commands.add()
            scope.functions[node.name] = node.body
            self._uncalled_functions[node.body] = scope
            return ""
        argv = self._expander(scope).arguments(node.words)
        start = len(self.findings)
        streams = self._redirect(node, argv, scope, stdin)
        if isinstance(node, Block):
            output = self._block(node, argv, scope, streams.stdin)
        else:
            output = self._command(node, argv, scope, streams.stdin)
        if not streams.file:
            return output
        if streams.file == _NULL:
            self.hide_printed(start, PRINTED_KINDS)
        else:
            self.expose_printed(start)
            if output:
                self.note_content(streams.file, output, append=streams.appends)
        return ""

    def _redirect(
        self, node: Command | Block, argv: list[str], scope: ShellState, stdin: str | None
    ) -> _Streams:
        streams = _Streams(stdin)
        if not node.redirects:
            return streams
        owner = ProgramCall(argv if argv and isinstance(node, Command) else [""], scope, self)
        for redirect in node.redirects:
            self._words.add(len(redirect.target))
            target = self._expander(scope).text(redirect.target)
            is_stdout = redirect.descriptor in ("", "1")
            if redirect.operator.startswith("<<"):
                streams.stdin = target
            elif redirect.operator.endswith("&") and not target.strip("0123456789-"):
                if is_stdout and (redirect.operator, target) == (">&", "2"):
                    streams.file = "/dev/stderr"
            elif redirect.operator == "<":
                if owner.name != "wc":
                    owner.read(target)
                streams.stdin = None if target == _NULL else owner.content(target, UNKNOWN)
            else:
                owner.write(target)
                if is_stdout and target != "/dev/stdout":
                    streams.file, streams.appends = owner.path(target), ">>" in redirect.operator
        return streams

    def _block(
        self, block: Block, items: list[str], scope: ShellState, stdin: str | None
    ) -> str | None:
        if not block.variable:
            self._commands.add()
            return self._script(block.body, scope.child() if block.subshell else scope, stdin)
        for item in dict.fromkeys(items) or [placeholder(block.variable)]:
            self._commands.add()
            scope.variables[block.variable] = item
            self._script(block.body, scope, stdin)
        return None

    def _command(
        self, command: Command, argv: list[str], scope: ShellState, stdin: str | None
    ) -> str | None:
        if command.assignments and argv and argv[0] not in _SETS_VARIABLES:
            scope = scope.child()
        for assignment in command.assignments:
            value = self._assigned(assignment, scope)
            self.characters.add(len(value))
            scope.assign(assignment.name, value, local=argv[:1] == ["local"])
        if not argv:
            self._commands.add()
            return ""
        return self.run(argv, scope, stdin)

    def _assigned(self, assignment: Assignment, scope: ShellState) -> str:
        expander, name = self._expander(scope), assignment.name
        if assignment.is_array:
            earlier = [scope.variables.get(name, "")] if assignment.appends else []
            return array([*filter(None, earlier), *expander.arguments(assignment.words)])
        start = scope.variables.get(name, placeholder(name)) if assignment.appends else ""
        return start + expander.text(assignment.words[0])


def _leading_assignments(argv: list[str]) -> list[tuple[str, str]]:
    variables = []
    for word in argv:
        name, equals, value = word.partition("=")
        if not (equals and name.isidentifier()):
            break
        variables.append((name, value))
    return variables
