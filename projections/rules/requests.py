"""Which kinds of request need which kind of answer."""

from events.owner import RequestOpened

NEEDS_YES_OR_NO = (
    "test_change",
    "tolerate",
    "call",
    "overage",
    "budget",
    "improvement",
    "push",
    "waiver",
    "unheard",
    "revision",
    "unverified",
)
NEEDS_CARRY_ON = ("failures", "account")  # They hold the fleet, and only a yes closes them.
NEEDS_MENDING = ("environment", "landing")  # The answer says that something has been seen to.


def is_offer(request: RequestOpened) -> bool:
    """Whether it is asked at the terminal while the mission goes on, and lapses within seconds."""
    return request.kind == "tolerate" and request.expires is not None
