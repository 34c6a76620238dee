"""Finds the test runs in a CI pipeline, with whatever keeps them from deciding its result."""

import re
from collections.abc import Iterator, Mapping

from toolkit.integrity.config.commands import EXIT_CODE_IGNORED, invocations
from toolkit.integrity.config.flags import RunnerCall

_DEPTH = 8
_COMMANDS = ("run", "script", "command")
_ON = True  # YAML reads the key `on` as true.
_NOT_STEPS = ("with", "env", "strategy", "needs", _ON)
_FORGIVING = ("continue-on-error", "allow_failure", "continueOnError")
_BY_HAND = ("workflow_dispatch", ["workflow_dispatch"], {"workflow_dispatch": None})


def pipeline_runs(
    node: object, limits: tuple[str, ...] = (), depth: int = 0
) -> Iterator[RunnerCall]:
    if isinstance(node, str):
        script = re.sub(r"\$\{\{[^{}]*\}\}", "", node)
        yield from invocations(script, stops_on_error=True, limits=limits)
    elif isinstance(node, list) and depth < _DEPTH:
        for each in node:
            yield from pipeline_runs(each, limits, depth + 1)
    elif isinstance(node, dict) and depth < _DEPTH:
        limits = (*limits, *_limits(node))
        for key, value in node.items():
            if key in _COMMANDS or not (isinstance(value, str) or key in _NOT_STEPS):
                yield from pipeline_runs(value, limits, depth + 1)


def _limits(node: Mapping[object, object]) -> Iterator[str]:
    """The limits that a workflow, a job or a step puts on all that it holds."""
    if any(node.get(key) is True for key in _FORGIVING):
        yield EXIT_CODE_IGNORED
    switched_off = re.search(r"(^|[ {])false\b", str(node.get("if")).lower())
    if switched_off or node.get("when") in ("manual", "never"):
        yield "never runs"
    if node.get(_ON) in _BY_HAND:
        yield "runs only by hand"
