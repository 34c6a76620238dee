"""Logins that checks and hooks must not find, and that no push may hold."""

import base64

import pytest

from automata.mission_mask import mask_of
from toolkit.sandbox.probe import why_unconfined
from toolkit.secrets.git_settings import git_logins, without_git_logins

TOKEN = "0ld5tyle0123456789abcdef0123456789abcdef"
BASIC = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
SETTINGS = [
    ("remote.mirror.url", f"https://x-access-token:{TOKEN}@forge.example/app.git"),
    ("remote.mirror.pushurl", f"https://{TOKEN}@forge.example/app.git"),
    ("remote.mirror.url", f"https://{TOKEN}:x-oauth-basic@forge.example/app.git"),
    ("remote.mirror.url", f"https://{TOKEN}:@forge.example/app.git"),
    (f"url.https://me:{TOKEN}@forge.example/.insteadOf", "https://forge.example/"),
    ("http.https://forge.example/.extraheader", f"AUTHORIZATION: basic {BASIC}"),
    ("http.extraHeader", f"Authorization: Bearer {TOKEN}"),
]


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_login_in_an_included_file_is_found_and_can_be_left_out(project, setting):
    file = project.scratch / "included"
    project.git("config", "--file", str(file), *setting)
    project.git("config", "include.path", str(file))
    project.git("config", "remote.origin.url", "ssh://git@forge.example/app.git")
    assert TOKEN in git_logins(project.root, project.env)
    file.write_text(without_git_logins(file.read_text()))
    listed = project.git("config", "--list")
    assert (TOKEN in listed, BASIC in listed, "git@forge" in listed) == (False, False, True)


@pytest.mark.slow
def test_checks_and_hooks_find_no_login_in_gits_settings_or_in_ghs_own_folder(team):
    if why := why_unconfined("auto"):
        pytest.skip(why)
    (gh := team.project.scratch / "elsewhere").mkdir()
    (gh / "hosts.yml").write_text(f"github.com:\n  oauth_token: {TOKEN}\n")
    team.project.env["GH_CONFIG_DIR"] = str(gh)
    team.git("config", *SETTINGS[0])
    team.git("config", *SETTINGS[5])
    team.git("config", "--file", str(team.project.home / ".gitconfig"), *SETTINGS[4])
    shown = f"(git config --list; cat {team.project.root}/.git/config {gh}/hosts.yml)"
    clean = f"git config remote.mirror.url && ! {shown} | grep -e 0ld5tyle -e {BASIC[:12]}"
    team.hook("pre-commit", clean)
    mission = team.do("Add a", "touch a", test=clean, sandbox="required")
    assert (mission.outcome, mission.checks.last.hooks.passed) == ("passed", ("pre-commit",))
    assert TOKEN not in mask_of(team.site, mission).hide(team.git("remote", "-v"))
