"""Code that runs around the tests and can hide their failures: conftest.py and TestMain."""

import re
from collections.abc import Iterator

from actors.checker.integrity.terms import Term, dotted, last_name, quoted, walk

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


def tampering(module: Term) -> Iterator[tuple[Term, str]]:
    """Each piece of a file that overrides the runner, with a phrase for it."""
    for member in module.parts:
        if member.kind == "func" and member.text == "TestMain":
            if not _reports_result(member):
                yield member[1], f"TestMain drops the result of the tests: {quoted(member[1].code)}"
        elif member.kind == "func" and (pattern := _TAMPERING.get(member.text)):
            for statement in member[1].parts:
                if statement.kind != "str" and re.search(pattern, statement.code):
                    yield statement, f"{member.text} overrides the runner: {quoted(statement.code)}"
        elif dotted(member[0] if member.kind == "assign" else member).startswith("collect_ignore"):
            yield from _ignored(member)
        elif member.kind == "if":
            yield from (found for branch in member.parts[1:] for found in tampering(branch))


def _ignored(statement: Term) -> Iterator[tuple[Term, str]]:
    for pattern in (each for each in walk(statement) if each.kind == "str"):
        if re.search(r"test|\*", pattern.text):
            yield pattern, f"collect_ignore leaves out {quoted(pattern.text)}"


def _reports_result(main: Term) -> bool:
    calls = [each for each in walk(main[1]) if each.kind == "call"]
    runner = main[0][0] if main[0].parts else None
    runs = any(runner in each.parts[1:] or runner in each[0].parts for each in calls)
    exits_clean = any(last_name(each) == "Exit" and each[-1].text == "0" for each in calls)
    filters = any(
        last_name(c) == "Set" and c[1].text in ("test.run", "test.skip")
        for c in calls
        if c.parts[1:]
    )
    return runs and not exits_clean and not filters
