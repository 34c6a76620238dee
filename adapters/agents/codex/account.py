"""The worker's arguments that choose Codex's account and endpoint, for the other roles."""

from collections.abc import Sequence

SWITCHES = ("--oss",)
OPTIONS = ("-p", "--profile", "--local-provider")
OVERRIDES = ("-c", "--config")
KEYS = (
    *("model_provider", "model_providers", "oss_provider", "profile"),
    *("openai_base_url", "chatgpt_base_url", "forced_login_method", "forced_chatgpt_workspace_id"),
)


def account_arguments(arguments: Sequence[str]) -> list[str]:
    kept, words = [], iter(arguments)
    for word in words:
        name, joined, value = word.partition("=")
        if word in SWITCHES:
            kept.append(word)
        elif name in OPTIONS + OVERRIDES:
            value = value if joined else next(words, "")
            if name in OPTIONS or value.partition("=")[0].partition(".")[0].strip() in KEYS:
                kept += [name, value]
    return kept
