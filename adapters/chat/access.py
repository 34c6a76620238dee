"""What it takes to reach a chat service, and how that fails. No repr shows a token."""

from dataclasses import dataclass, field

SLACK_API_URL = "https://slack.com/api/"
TELEGRAM_API_URL = "https://api.telegram.org"
TIMEOUT_SECONDS = 15
THROTTLE_SECONDS = 30  # For a service that says to slow down, but not for how long.


@dataclass(frozen=True)
class SlackAccess:
    bot_token: str = field(repr=False)
    app_token: str = field(repr=False)
    owners: tuple[str, ...]
    channel: str = ""  # Empty for a direct message with the first owner.
    api_url: str = SLACK_API_URL


@dataclass(frozen=True)
class TelegramAccess:
    token: str = field(repr=False)
    chat: str = field(repr=False)
    api_url: str = TELEGRAM_API_URL


class ServiceError(Exception):
    """A call failed, and may have taken effect all the same. The text holds no credential."""


class ThrottledError(ServiceError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"rate limited for {seconds:.0f} s")
        self.seconds = seconds
