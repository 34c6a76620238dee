"""The variables with Automata's own credentials or GitHub's, which no agent or test inherits."""

from collections.abc import Mapping

SECRET_PREFIXES = ("AUTOMATA_REDIS_", "AUTOMATA_GIT_", "AUTOMATA_SLACK_", "AUTOMATA_TELEGRAM_")
GITHUB_NAMES = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
SECRET_NAMES = (
    *("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "TELEGRAM_BOT_TOKEN", "TELEGRAM_CHAT_ID"),
    *GITHUB_NAMES,
    *("ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"),
)


def without_secrets(environment: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in environment.items()
        if name not in SECRET_NAMES and not name.startswith(SECRET_PREFIXES)
    }
