"""A service reaches the same account as the shell that it was installed from."""

import json

from automata.fleet.login_variables import login_variables
from automata.fleet.services import service_environment
from events.settings import Settings


def test_a_cloud_s_variables_are_passed_on_wherever_the_provider_was_chosen():
    cloud = (
        *("AWS_PROFILE", "AWS_BEARER_TOKEN_BEDROCK", "AZURE_CLIENT_SECRET", "GCLOUD_PROJECT"),
        *("VERTEX_REGION_CLAUDE_4_5_HAIKU", "GOOGLE_APPLICATION_CREDENTIALS", "CLOUD_ML_REGION"),
    )
    passed = service_environment(dict.fromkeys((*cloud, "STRIPE_KEY"), "x"))
    assert {name for name, value in passed.items() if value == "x"} == set(cloud)


def test_variables_that_a_helper_or_a_provider_names_are_found_and_no_others(tmp_path):
    files = {
        "home/.claude/settings.json": json.dumps({"apiKeyHelper": "~/key.sh $TEAM"}),
        "home/key.sh": 'cd "$PWD" && vault read -field=key "secret/${GATEWAY_USER}"',
        "home/.codex/config.toml": '[model_providers.own]\nenv_key = "ROUTER_KEY"',
        "project/.claude/settings.json": "not JSON",
        "project/.claude/settings.local.json": json.dumps({"awsAuthRefresh": "sso $SSO_URL"}),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    needed = ["TEAM", "GATEWAY_USER", "VAULT_ADDR", "ROUTER_KEY", "SSO_URL", "OWN_KEY"]
    shell = dict.fromkeys([*needed, "PWD", "STRIPE_KEY"], "x") | {"HOME": str(tmp_path / "home")}
    settings = Settings(review_cmd="sh -c 'review --key $OWN_KEY'")
    assert login_variables(tmp_path / "project", settings, shell) == needed
