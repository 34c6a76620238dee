"""The ways in which a request to GitHub fails."""

from toolkit.errors import SetupError


class GitHubError(SetupError):
    """The message names the cause, in words for the owner."""


class NoGhError(GitHubError):
    def __init__(self) -> None:
        super().__init__(
            "GitHub is reached through its command `gh`, which is not on PATH. "
            "Install it, then run `gh auth login`."
        )


class NoLoginError(GitHubError):
    def __init__(self, host: str, *, expired: bool) -> None:
        what = f"gh's login to {host} has expired" if expired else f"gh has no login to {host}"
        super().__init__(f"{what}. Run `gh auth login --hostname {host}`.")


class RateLimitedError(GitHubError):
    def __init__(self, seconds: float) -> None:
        super().__init__("GitHub's rate limit is reached.")
        self.seconds = seconds  # Until the next request may be made.


class NoReplyError(GitHubError):
    """No whole answer came, so a write may or may not have happened."""


class RefusedError(GitHubError):
    def __init__(self, status: int, request: str, message: str) -> None:
        super().__init__(f"GitHub refused {request}: {message} (HTTP {status})")
        self.status = status

    @property
    def is_gone(self) -> bool:
        """Whether the thing asked for was deleted, or is one that this login cannot see."""
        return self.status in (404, 410)
