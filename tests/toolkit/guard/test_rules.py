"""`rules.txt` itself. A line that is wrong does nothing, so these tests name it."""

import pytest

from tests.toolkit.guard.cases import rule_on
from toolkit.guard import rules
from toolkit.guard.call import ProgramCall
from toolkit.guard.effects import EFFECTS, VERDICTS, handler, match
from toolkit.guard.inspection import ShellState

RULES = [(name, rule) for name in rules.programs() for rule in rules.program(name).rules]


def quoted(name, rule):
    return f"[{name}] {' '.join([rule.effect, *rule.terms])}"


def calls_that_fit(name, rule):
    """One for each word that the pattern offers."""
    choices = [term.split(",") for term in rule.terms if term[0] != "!"]
    for at in range(max(map(len, choices), default=1)):
        argv = [name]
        for words in choices:
            word = words[at % len(words)].replace("*", "x")
            argv += [word, "x"] if word in rules.program(name).valued_options else [word]
        yield ProgramCall(argv, ShellState({}, "/"), None)


def test_every_line_starts_with_a_known_effect():
    unknown = [quoted(name, rule) for name, rule in RULES if rule.effect not in EFFECTS]
    assert not unknown, f"a line starts with values, switches or one of {', '.join(EFFECTS)}"


def test_every_check_is_a_function():
    assert all(callable(handler(rule.terms[0])) for _, rule in RULES if rule.effect == "handler")


def test_no_line_is_hidden_by_one_above_it():
    hidden = []
    for name, rule in RULES:
        verdicts = [each for each in rules.program(name).rules if each.effect in VERDICTS]
        for call in calls_that_fit(name, rule) if rule in verdicts else ():
            first = next((each for each in verdicts if match(each, call) is not None), None)
            if first is None or first.effect != rule.effect:
                instead = quoted(name, first) if first else "no line"
                hidden.append(f"{quoted(name, rule)}: `{call.line}` is matched by {instead}")
    assert hidden == []


def test_a_section_may_be_indented_commented_and_spaced():
    program = rules.Program(" # Ours.\n  allow status  # Harmless.\n  deploy up, down,\n  away\n")
    assert [(rule.effect, rule.terms) for rule in program.rules] == [
        ("allow", ["status"]),
        ("deploy", ["up,down,away"]),
    ]


@pytest.mark.parametrize("command", ["shipit deploy", "shipit build --output=/etc/a"])
def test_a_programs_first_rule_allows_nothing_that_was_denied_without_it(command, monkeypatch):
    before = rule_on(command)
    monkeypatch.setattr(rules, "program", lambda name: rules.Program("secret-read token"))
    assert (rule_on(command).message, before.action) == (before.message, "deny")
