"""The real gh against the stand-in."""

import os

import pytest

from adapters.github import client, errors
from adapters.github.api import GitHub
from adapters.github.issue_history import history_of
from adapters.github.location import Location
from adapters.github.resources import User
from tests.support.github.stand_in import stand_in


@pytest.fixture
def hub(tmp_path):
    with stand_in(tmp_path) as hub:
        yield hub


def reach(hub, **more):
    home = hub.config.parent
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), **hub.env, **more}
    return GitHub(Location(hub.host, hub.owner, hub.name), environment, home / "cache")


@pytest.mark.parametrize("host", ["github.localhost", "git.example.com"])
def test_a_write_reaches_the_host_of_the_login(tmp_path, host):
    with stand_in(tmp_path, host) as hub:
        reach(hub, GH_FORCE_TTY="1").comment(hub.open_issue("One"), "@file {owner} é")
        assert [each["body"] for each in hub.comments[1]] == ["@file {owner} é"]


def test_a_second_read_costs_nothing_even_after_a_restart_and_misses_no_new_page(hub, monkeypatch):
    monkeypatch.setattr(client, "PAGE_SIZE", 2)
    number = hub.open_issue("One")
    for text in "abc":
        hub.comment(number, text)

    def read():
        return "".join(comment.body for comment in reach(hub).comments(number))

    assert (read(), read(), hub.limit - hub.remaining) == ("abc", "abc", 2)
    hub.comment(number, "d")
    assert read() == "abcd"
    hub.comment(number, "e")
    assert read() == "abcde"


def test_only_those_who_may_push_can_write(hub):
    hub.roles["helper"] = "triage"
    names = ("owner", "maintainer", "helper", "ci[bot]")
    assert [reach(hub).can_write(User(name)) for name in names] == [True, True, False, False]


def test_a_missing_gh_a_missing_login_and_an_expired_one_are_told_apart(hub, tmp_path):
    with pytest.raises(errors.NoGhError):
        reach(hub, PATH=str(tmp_path / "nowhere")).repository()
    hub.expired = True
    with pytest.raises(errors.NoLoginError, match="has expired"):
        reach(hub).repository()
    hub.log_out()
    with pytest.raises(errors.NoLoginError, match="has no login"):
        reach(hub).repository()


def test_nothing_is_sent_while_a_rate_limit_lasts(hub):
    hub.remaining, api = 0, reach(hub)
    for _ in range(2):
        with pytest.raises(errors.RateLimitedError) as caught:
            api.repository()
    assert (len(hub.requests), round(caught.value.seconds, -2)) == (1, 3600)


def test_reads_leave_the_end_of_the_limit_to_the_user(hub):
    hub.remaining, api = 100, reach(hub)
    api.repository()
    with pytest.raises(errors.RateLimitedError):
        api.repository()


@pytest.mark.parametrize(
    ("mishap", "error", "posted"),
    [
        ("lost", errors.NoReplyError, 1),
        ("broken", errors.NoReplyError, 0),
        ("throttled", errors.RateLimitedError, 0),
    ],
)
def test_a_failed_write_is_not_repeated_by_itself(hub, mishap, error, posted):
    hub.once("POST", "/comments", mishap)
    with pytest.raises(error):
        reach(hub).comment(hub.open_issue("One"), "Hello")
    assert len(hub.comments[1]) == posted


def test_a_refusal_carries_githubs_reason(hub):
    with pytest.raises(errors.RefusedError, match="Validation Failed: invalid PullRequest head"):
        reach(hub).open_pull("team", "absent", "main", "Title", "Body")


def test_labelled_issues_come_with_who_labelled_them(hub):
    hub.open_issue("Other")
    hub.label(hub.open_issue("Wanted"), "automata", by="visitor")
    api = reach(hub)
    (issue,) = api.labelled_issues("automata")
    event = history_of(api, issue.number).last_change_of("Automata")
    assert history_of(api, 99) is None
    assert (issue.title, event.label.name, event.actor.login) == ("Wanted", "automata", "visitor")


def test_a_failed_jobs_log_is_fetched_through_its_redirect(hub, project):
    hub.adopt(project).check_run("main", "tests", "failure", "It broke")
    api = reach(hub)
    assert api.job_log(api.check_runs("main")[0]).endswith("Z It broke\n")
