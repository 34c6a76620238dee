import random
import subprocess

import pytest

from toolkit.conventions.ci_files import is_ci_file
from toolkit.conventions.commit_style import Logged, closing_lines, subject_for
from toolkit.git.remotes import request_link
from toolkit.secrets.forge_logins import logged_out


@pytest.mark.parametrize(
    ("log", "goal", "subject"),
    [
        ([], "# Add a flag\n\nMore.", "Add a flag"),
        (["Add x", "Drop y"], "- [ ] add a flag.", "Add a flag"),
        (["add x", "drop y"], "Add a flag", "add a flag"),
        (["add x"], "CSV export quotes commas", "CSV export quotes commas"),
        (["Add x"], "parse_date accepts Z", "parse_date accepts Z"),
        (["Add x.", "Drop y."], "Add a flag", "Add a flag."),
        (["feat: add x", "fix: y"], "Add a flag (closes #3)", "feat: add a flag"),
        (["feat: Add x"], "The parser crashes on tabs", "fix: The parser crashes on tabs"),
        (["feat: add x"], "fix(cli): Quote commas", "fix(cli): quote commas"),
        (
            ["feat(parser): add x", "fix(cli): y"],
            "Rename tokens",
            "refactor(parser): rename tokens",
        ),
        (["cli: add x", "parser: drop y"], "Add a flag", "parser: add a flag"),
        (["[cli] Add x", "[net] Drop y"], "Add a flag", "[parser] Add a flag"),
        (["BUG: x", "ENH: add y"], "Add a flag", "ENH: add a flag"),
        (["APP-1 Add x", "APP-2 Drop y"], "Add a flag\nSee APP-9.", "APP-9 Add a flag"),
        (["APP-1 Add x", "APP-2 Drop y"], "Add a flag for UTF-8", "Add a flag for UTF-8"),
        (["✨ Add x", "🐛 Fix y"], "Fix tabs", "🐛 Fix tabs"),
        (["Add x"], "Closes #4\nQuote commas", "Quote commas"),
        (["Add x"], "Fix #4 in the parser", "Fix #4 in the parser"),
    ],
)
def test_a_subject_follows_the_log(log, goal, subject):
    paths = ["src/parser.py", "tests/test_parser.py"]
    assert subject_for(goal, paths, [Logged(each) for each in log]) == subject


def test_a_subject_is_short_and_ends_with_a_whole_word():
    chance = random.Random(1)
    for _ in range(300):
        words = ["".join(chance.choices("abcé", k=chance.randint(1, 14))) for _ in range(20)]
        subject = subject_for(" ".join(words), [], [Logged("feat: x")])
        kept = subject.split()[1:]
        assert len(subject) <= 72
        assert kept == words[: max(len(kept), 1)]


def test_every_closing_phrase_is_kept_and_a_mere_mention_is_not():
    goal = "Like #1. fixes #2, Resolves org/app#3\nCloses #4. Closes #4"
    assert closing_lines(goal) == ["Fixes #2", "Resolves org/app#3", "Closes #4"]


def test_ci_files_are_told_from_their_neighbours():
    ci = [".github/workflows/a.yml", ".gitlab-ci.yml", ".circleci/config.yml", "ops/Jenkinsfile"]
    others = [".github/CODEOWNERS", "docs/workflows/a.yml", "transaction.yml"]
    assert list(filter(is_ci_file, ci + others)) == ci


@pytest.mark.parametrize(
    ("url", "link"),
    [
        ("git@code.example.com:a/b.git", "https://code.example.com/a/b/compare/main...x"),
        ("ssh://git@bitbucket.example:7/a/b", "https://bitbucket.example/a/b/pull-requests/new?"),
        ("https://gitlab.example/a/b.git", "https://gitlab.example/a/b/-/merge_requests/new?"),
    ],
)
def test_a_forge_has_a_link_that_opens_a_request_and_a_folder_has_none(url, link):
    assert request_link(url, "main", "x").startswith(link)
    assert request_link("/srv/a.git", "main", "x") == ""


def test_an_environment_that_is_logged_out_has_no_token_and_git_asks_no_helper(project):
    token = "ghp_" + "a1" * 18
    helper = f"!echo username=u; echo password={token}; :"
    project.git("config", "--global", "credential.https://example.com.helper", helper)

    def filled(environment):
        asked = {"input": "url=https://example.com\n", "text": True, "capture_output": True}
        return subprocess.run(["git", "credential", "fill"], env=environment, **asked).stdout

    given = project.env | {"GH_TOKEN": "Pl41n-t0k3n-v4lu3", "A": token, "B": "x Pl41n-t0k3n-v4lu3"}
    assert token in filled(given)
    assert filled(logged_out(given)) == ""
    assert not {"GH_TOKEN", "A", "B"} & logged_out(given).keys()


@pytest.mark.parametrize(
    ("start", "ends_there"),
    [("Choose the first value. Then", True), ("Choose the first value vs. the", False)],
)
def test_a_long_subject_is_cut_after_a_sentence_but_not_after_an_abbreviation(start, ends_there):
    subject = subject_for(start + " last one" * 10, ["choose.py"], [])
    assert subject.startswith("Choose the first value")
    assert ("last one" not in subject) == ends_there
