"""Splitting a script into commands, and reading a Makefile."""

import random
import shlex

import pytest

from toolkit.shell.makefile import rules_in, variables_in
from toolkit.shell.splitter import separated_commands, split_commands


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("a 'b c' && d || e", [(["a", "b c"], "&&"), (["d"], "||"), (["e"], "")]),
        ("a >log 2>&1 -k |& b # c; d", [(["a", "-k"], "|"), (["b"], "")]),
        ('a "${B:-c d}" t/!(e).js', [(["a", "${B:-c d}", "t/!(e).js"], "")]),
        ("a $(b; c)", [([], "$("), (["b"], ";"), (["c"], ")"), (["a", "$(b; c)"], "")]),
        ("a <<E\nb\nE\nc", [(["a"], "\n"), (["c"], "")]),
        ("((1 << 2))\nc", [(["((1 << 2))"], "\n"), (["c"], "")]),
        ("echo it's; b", [(["echo", "it's"], ";"), (["b"], "")]),
    ],
)
def test_a_script_is_split_as_the_shell_would_split_it(script, expected):
    assert list(separated_commands(script)) == expected


def test_quoted_words_come_back_as_they_were_whatever_follows_them():
    chance = random.Random(1)
    pieces = [*" \n'\"\\;&|()<>`$#{}a", "<<A", "$(", "${", "((", "<(", "case", "[["]

    def noise():
        return "".join(chance.choices(pieces, k=chance.randrange(10)))

    for _ in range(2000):
        words = [noise(), noise()]
        assert split_commands(f"{shlex.join(words)}; {noise()}")[0].words == words


def test_a_later_recipe_replaces_an_earlier_one_unless_the_rule_has_two_colons():
    rules = rules_in("a: x\n\tone\na: y\n\t-two\na: z\nb::\n\tone\nb::\n\ttwo\n")
    assert (rules["a"].prerequisites, rules["a"].recipe) == (["x", "y", "z"], {4: "two"})
    assert (rules["a"].may_fail, rules["a"].overridden) == ({4}, ["one"])
    assert list(rules["b"].recipe.values()) == ["one", "two"]


def test_an_assignment_is_no_rule():
    makefile = "A := x:y\r\nA += z # note\r\nb: C = 1\r\nd: $(A:.c=.o)\r\n\trun\r\n"
    assert list(rules_in(makefile)) == ["d"]
    assert variables_in(makefile)["A"] == "x:y z"
