"""The wording of waits, pauses and interrupts."""

from events.causes import waits
from projections.text.phrases.template import Phrases

PHRASES: Phrases = {
    waits.DiskFull: lambda cause: (
        "the disk that holds {path} is full"
        + (": it can take no more files" if cause.of_files else "")
    ),
    waits.CallKeptFailing: "the same call kept failing: {what}",
    waits.RoomAwaited: "{disk}; work carries on by itself when there is room",
    waits.PausedByOwner: "paused until `automata resume`",
    waits.RetryAwaited: "trying again after: {error}",
    waits.UsageLimited: "usage limit: {detail}",
    waits.ApiTrouble: "API trouble: {detail}",
    waits.DailyCapSpent: "today's cap of ${cap_usd:.2f} is spent",
    waits.InOverage: "the subscription has gone into paid overage",
    waits.ReserveReached: (
        "the {window} window is {utilization:.0%} used, "
        "and the last {reserve_percent:g}% is kept for you"
    ),
}
