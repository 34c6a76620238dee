"""What a worker has said of its own work, over all its turns. It is a claim, and proves nothing."""

from msgspec import Struct

from events.values import Report

LATER_MAX = 3
LATER_CHARS = 1000
CAVEATS_MAX = 12
CUT = " [...] "
LATER = "\n\nLater: "


class WorkerAccount(Struct, frozen=True, omit_defaults=True):
    """The first turn of work describes the change. Later ones are replies, so they only add."""

    first: str = ""
    later: tuple[str, ...] = ()
    provisional: bool = False  # `first` is only of the plan, or of work that was rolled back.
    caveats: tuple[str, ...] = ()

    def after(self, report: Report, *, planning: bool) -> "WorkerAccount":
        kept = (each for n, each in enumerate(self.caveats, 1) if n not in report.withdrawn)
        caveats = tuple(dict.fromkeys((*kept, *report.caveats)))[:CAVEATS_MAX]
        if report.summary in ("", self.first):
            return WorkerAccount(self.first, self.later, self.provisional, caveats)
        if self.provisional or not self.first:
            return WorkerAccount(report.summary, (), planning, caveats)
        later = tuple(dict.fromkeys((*self.later, report.summary[:LATER_CHARS])))
        return WorkerAccount(self.first, later[-LATER_MAX:], False, caveats)

    @property
    def summary(self) -> str:
        return LATER.join((self.first, *self.later))

    def brief(self, length: int) -> str:
        """On one line of at most that length, of which the caveats may have half."""
        caveats = " ".join(self.caveats)
        doubts = caveats and f" Its caveats: {shorten(caveats, length // 2)}"
        room = length - len(doubts)
        share = max(room // 4, room - len(self.first) - len(LATER))
        reply = f" Later: {shorten(self.later[-1], share)}" if self.later else ""
        return f"{shorten(self.first, room - len(reply))}{reply}{doubts}".strip()


def shorten(text: str, length: int) -> str:
    """On one line, without its middle if it is longer: warnings tend to stand at the end."""
    text, room = " ".join(text.split()), length - len(CUT)
    if len(text) <= length:
        return text
    # Between sentences, or else between words, so that no scrap reads as something else.
    end = text[len(text) - room // 3 :]
    end = end.partition(". ")[2] or end.partition(" ")[2] or end
    start = text[: room - len(end)]
    start = start[: start.rfind(". ") + 1] or start.rpartition(" ")[0] or start
    return f"{start}{CUT}{end}"
