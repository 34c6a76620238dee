"""Which kinds of request need which kind of answer."""

NEEDS_YES_OR_NO = (
    "test_change",
    "tolerate",
    "call",
    "overage",
    "budget",
    "improvement",
    "unheard",
)
NEEDS_CARRY_ON = ("failures", "account")  # They hold the fleet, and only a yes closes them.
NEEDS_MENDING = ("environment", "landing")  # The answer says that something has been seen to.
