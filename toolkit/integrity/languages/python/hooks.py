"""Hooks, as in conftest.py, that drop tests or hide their failures."""

import re
from collections.abc import Iterator

from toolkit.integrity.terms import Term, dotted, quoted, walk

# For each pytest hook, the code in it that drops tests or rewrites their outcome.
_TAMPERING = {
    "pytest_collection_modifyitems": (
        r"\bitems(\[[^]]*\])? ?=(?! ?sorted)|items\.(remove|pop|clear)"
        r"|del items|skip|xfail|deselect"
    ),
    "pytest_ignore_collect": r"return (?!None|False)",
    "pytest_runtest_makereport": r"\.(outcome|wasxfail|excinfo) ?=(?!=)|force_result",
    "pytest_runtest_logreport": r"\.outcome ?=(?!=)",
    "pytest_report_teststatus": r"return",
    "pytest_sessionfinish": r"\.(exitstatus|testsfailed) ?=(?!=)|exit\(",
    "pytest_unconfigure": r"exit\(",
    "pytest_configure": r"option\.(keyword|markexpr|deselect|ignore\w*|collectonly) ?=|exit\(",
    "pytest_runtest_setup": r"skip|xfail",
    "pytest_runtest_call": r"skip|xfail|except|force_result|\.(obj|runtest) ?=",
    "pytest_pyfunc_call": r"return True|except|force_result",
    "pytest_runtest_protocol": r"return True",
    "pytest_runtestloop": r"return True",
    "pytest_cmdline_main": r"return 0",
    "pytest_itemcollected": r"skip|xfail",
    "pytest_pycollect_makeitem": r"return \[\]",
    "load_tests": r"TestSuite\(",
}


def overrides(module: Term) -> Iterator[tuple[Term, str]]:
    for member in module.parts:
        if member.kind == "func" and (pattern := _TAMPERING.get(member.text)):
            for statement in member.body.parts:
                if statement.kind != "str" and re.search(pattern, statement.code):
                    yield statement, f"{member.text} overrides the runner: {quoted(statement.code)}"
        elif dotted(member[0] if member.kind == "assign" else member).startswith("collect_ignore"):
            yield from _ignored(member)
        elif member.kind == "if":
            yield from (found for branch in member.parts[1:] for found in overrides(branch))


def _ignored(statement: Term) -> Iterator[tuple[Term, str]]:
    for pattern in (each for each in walk(statement) if each.kind == "str"):
        if re.search(r"test|\*", pattern.text):
            yield pattern, f"collect_ignore leaves out {quoted(pattern.text)}"
