"""Rules on one tool call: what would it do, and what does the policy say to that?"""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence

from toolkit.guard.call import ProgramCall
from toolkit.guard.inspection import GuardFinding, Inspection, ShellState
from toolkit.guard.places import Places, absolute, is_within, real
from toolkit.guard.policy import (
    ACTIONS,
    CATEGORIES,
    PATH_ACCESSES,
    POLICY_FILE,
    Permission,
    Policy,
)
from toolkit.guard.rules import Globs
from toolkit.shell.limits import UnreadableError

FAILURE = "guard-failure"
_QUOTED_CHARACTERS_MAX = 160
_WRITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


class CallRuling:
    """The guard's answer to one tool call.

    `action` is "allow", "deny" or "ask". An allowed call has no category and no message.
    """

    def __init__(self, action: str, category: str = "", message: str = "") -> None:
        self.action, self.category, self.message = action, category, message

    def __repr__(self) -> str:
        return f"Ruling({self.action!r}, {self.category!r}, {self.message!r})"


class _Exceptions:
    """The commands and paths that the policy lists for one action of one category."""

    def __init__(self, category: str, action: str, permission: Permission, places: Places) -> None:
        self.action, self._accesses = action, PATH_ACCESSES.get(category, ())
        lines = [_as_line(pattern) for pattern in permission.commands.get(action, ())]
        # More arguments must not slip past a denial, nor ride along with a permission.
        longer = [] if action == "allow" else [f"{line} *" for line in lines]
        self._commands = Globs(lines + longer)
        self._paths = [
            real(absolute(places.with_home(pattern), places.workspace))
            for pattern in permission.paths.get(action, ())
        ]
        self._at_or_below = Globs([*self._paths, *(f"{path}/*" for path in self._paths)])

    def cover(self, finding: GuardFinding) -> bool:
        if finding.command in self._commands:
            return True
        if not self._paths or finding.access not in self._accesses:
            return False
        path = real(finding.path)
        if finding.access == "delete" and self.action != "allow":
            # A folder takes what it holds with it, and `folder/*` does the same.
            folder = path.removesuffix("/*")
            if any(is_within(listed, folder) for listed in self._paths):
                return True
        return path in self._at_or_below


class Guard:
    """Judges tool calls against a policy.

    Holds no state between calls, so any thread may use it.
    """

    def __init__(
        self,
        policy: Policy,
        workspace: str | os.PathLike[str],
        home: str | os.PathLike[str],
        protected: Sequence[str | os.PathLike[str]] = (),
        installed: Sequence[os.PathLike[str]] = (),
        *,
        owner_present: bool = False,
    ) -> None:
        """`owner_present` is for a person's own session, which may hand work to Automata."""
        self._policy, self._owner_present = policy, owner_present
        self._places = Places(
            posixpath.abspath(workspace),
            posixpath.abspath(home),
            map(posixpath.abspath, protected),
            map(os.fspath, installed),
        )
        self._exceptions = {
            category: [_Exceptions(category, each, permission, self._places) for each in ACTIONS]
            for category, permission in policy.permissions.items()
            if permission.commands or permission.paths
        }

    def judge(
        self, tool_name: str, tool_input: Mapping[str, object], cwd: str, *, vouched: bool = True
    ) -> CallRuling:
        """Rule on one tool call.

        `vouched` is false for an MCP tool that is neither read-only nor allowed by the user.
        """
        try:
            findings = self._inspect(tool_name, tool_input, cwd)
            if not vouched and not self._is_ruled_by_policy(tool_name, findings):
                findings.append(
                    GuardFinding("mcp", "is not marked read-only or allowed", tool_name)
                )
            rulings = [ruling for finding in findings for ruling in self._rule_on(finding)]
        except UnreadableError as error:
            return _failure(str(error), "Correct the call, or split it into simpler ones.")
        except Exception as error:  # noqa: BLE001 - A guard that crashes must not let a call pass.
            return _failure(f"it failed with {error!r}", "Tell the owner.")
        return min(
            rulings, key=lambda each: ACTIONS.index(each.action), default=CallRuling("allow")
        )

    def _is_ruled_by_policy(self, tool: str, findings: list[GuardFinding]) -> bool:
        """Whether it falls under a category already, by what it does or by an exception."""
        exceptions = (each for listed in self._exceptions.values() for each in listed)
        return any(found.category and found.command == tool for found in findings) or any(
            each.cover(GuardFinding("", "is used", tool)) for each in exceptions
        )

    def _inspect(self, tool: str, tool_input: Mapping[str, object], cwd: str) -> list[GuardFinding]:
        if not isinstance(tool, str) or not tool or not isinstance(tool_input, Mapping):
            raise UnreadableError("it needs a tool_name and a tool_input object")
        places = self._places
        cwd = absolute(cwd, places.workspace)
        scope = ShellState({"HOME": places.home, "PWD": cwd, "TMPDIR": "/tmp", "USER": "user"}, cwd)
        scope.variables["CLAUDE_PROJECT_DIR"] = places.workspace
        # Other tools than Bash run commands too, such as Monitor.
        if tool == "Bash" or tool.startswith("mcp__") or "command" in tool_input:
            from toolkit.guard.walker import Walker

            walker = Walker(places, owner_present=self._owner_present)
            if tool.startswith("mcp__"):
                from toolkit.guard.programs.mcp import judge_tool

                judge_tool(ProgramCall([tool], scope, walker), tool_input)
            else:
                walker.inspect(_text(tool_input, "command"), scope)
            inspection: Inspection = walker
        else:
            inspection = Inspection(places)
            self._inspect_file_tool(ProgramCall([tool], scope, inspection), tool_input)
        return [*inspection.findings, GuardFinding("", "is used", tool)]

    def _inspect_file_tool(self, call: ProgramCall, tool_input: Mapping[str, object]) -> None:
        def path(key: str) -> str:
            return self._places.with_home(_text(tool_input, key))

        if call.name in _WRITING_TOOLS:
            call.write(path("notebook_path" if "notebook_path" in tool_input else "file_path"))
        elif call.name == "Read":
            call.read(path("file_path"))
        elif call.name == "Grep":
            root = path("path") if tool_input.get("path") else "."
            if tool_input.get("output_mode") not in ("files_with_matches", "count"):
                call.read(root)
                if tool_input.get("glob") and not path("glob").startswith("!"):
                    call.read(f"{root}/{path('glob')}")
        elif call.name == "WebFetch" and _text(tool_input, "url").startswith("file://"):
            call.read(path("url").removeprefix("file://"))

    def _rule_on(self, finding: GuardFinding) -> Iterator[CallRuling]:
        """The rulings on one finding.

        Its own category may object to it, and so may any other whose exceptions list it.
        """
        actions = {}
        if finding.category:
            actions[finding.category] = self._policy.permissions[finding.category].action
        for category, exceptions in self._exceptions.items():
            if covering := next((each for each in exceptions if each.cover(finding)), None):
                actions[category] = covering.action
        for category, action in actions.items():
            if action != "allow":
                yield CallRuling(action, category, _message(action, category, finding))


def _as_line(pattern: str) -> str:
    """A command pattern spelt like `ProgramCall.line`: single spaces, and a bare program name."""
    program, *arguments = pattern.split()
    return " ".join([posixpath.basename(program), *arguments])


def _text(tool_input: Mapping[str, object], key: str) -> str:
    value = tool_input.get(key)
    if not isinstance(value, str) or "\0" in value:
        raise UnreadableError(f"its {key} is missing or is not text")
    return value


def _failure(cause: str, remedy: str) -> CallRuling:
    return CallRuling(
        "deny", FAILURE, f"Automata's guard cannot judge this call: {cause}. {remedy}"
    )


def _message(action: str, category: str, finding: GuardFinding) -> str:
    command, what = (
        text if len(text) <= _QUOTED_CHARACTERS_MAX else f"{text[:_QUOTED_CHARACTERS_MAX]}..."
        for text in (finding.command or "the shell", finding.what)
    )
    if not finding.category:
        what = f"{what}, which {POLICY_FILE} lists"
    if action == "ask":
        return f"Automata's rule {category} needs the owner's approval: `{command}` {what}."
    advice = CATEGORIES[category].format(tool=finding.command)
    return f"Denied by Automata's rule {category}: `{command}` {what}. {advice}"
