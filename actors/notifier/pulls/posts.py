"""The Markdown that is posted on GitHub. Every outside text is redacted, then made inert."""

import re
from collections.abc import Callable, Iterable, Sequence

from actors.runtime.site import Site
from events.causes.delivery import OnBranch
from events.causes.evidence import ApprovedChange
from events.causes.gaps import AgentDoubts
from events.causes.pulls import BaseConflicts, CiFailed, Comment, Feedback
from projections.mission import Mission
from projections.pulls import FeedbackAnswer
from projections.rules.issues import closed_by
from projections.text.formatting import money, paragraphs
from projections.text.plurals import counted
from projections.text.wording import render_all
from toolkit.github_markdown import inert, item, quoted

Scrub = Callable[[str], str]
# GitHub takes 65,536 characters, which must hold the template too.
TEXT_CHARS, LIST_CHARS, ITEM_CHARS, TEMPLATE_CHARS = 5000, 4000, 800, 20_000
HEADINGS = {
    "summary": r"summar|descri|overview|^\W*(what|why)\b(?! (type|kind))|^\W*(proposed )?changes",
    "evidence": r"\btest|verif|evidence|validat",
}
NO_CHANGE = "No change to what existing tests expect was ruled on."
# Automata posts through the owner's login, so only this tells its comments from the owner's.
MARK = re.compile(r"^<!-- automata:answers (\S+) -->\s*$", re.MULTILINE)


def without_places(scrub: Scrub, site: Site) -> Scrub:
    """A request may be public, and the folders of the owner's machine are not."""
    places = {str(site.state_dir): "STATE", site.environment.get("HOME", "").rstrip("/"): "~"}

    def hidden(text: str) -> str:
        text = scrub(text)
        for folder in filter(None, places):
            text = re.sub(rf"(?<![\w./]){re.escape(folder)}(?=/)", places[folder], text)
        return text

    return hidden


def sections(mission: Mission, scrub: Scrub, needs: Sequence[Mission] = ()) -> dict[str, str]:
    """The body's sections for a mission that has passed. A split one answers for its parts too."""
    ended, queued = mission.ended, mission.queued
    assert ended

    def listed(heading: str, texts: Iterable[str], otherwise: str = "") -> str:
        lines = [item(_cut(scrub(text), ITEM_CHARS)) for text in texts]
        body = _cut("\n".join(lines), LIST_CHARS) or otherwise
        return body and f"### {heading}\n{body}"

    parts = [each for each in needs if each.queued.part_of == mission.id]
    passes = [each.ended for each in (*parts, mission) if each.ended]
    changed = [
        fact for each in passes for fact in each.evidence if isinstance(fact, ApprovedChange)
    ]
    shown = [each for each in ended.evidence if not isinstance(each, ApprovedChange | OnBranch)]
    said = mission.turns.summary
    others = (each for each in needs if each.id not in mission.parts)
    earlier = [f"#{m.pull.opened.number}" if m.pull.opened else m.id for m in others]
    summary = (
        f"### Goal\n{_quote(queued.goal, scrub)}",
        scrub("\n".join(closed_by(mission)[:20])),
        listed("Criteria", queued.criteria),
        f"It builds on {', '.join(earlier)}." if earlier else "",
        listed("Its parts", (f"{each.id}, {each.title}: {each.turns.summary}" for each in parts)),
        listed("What changed in behaviour", render_all(changed), NO_CHANGE),
        said and f"The agent's summary, in its words:\n{_quote(said, scrub)}",
    )
    rounds = counted(mission.turns.rounds, "round")
    more = sum(each.spending.cost_usd for each in parts)
    cost = f"{money(mission)} in {rounds}" + (f", and ${more:.2f} for its parts" if parts else "")
    gaps = _gaps(mission)
    gaps += [f"{each.id}: {gap}" for each in parts for gap in _gaps(each) if gap not in gaps]
    doubts = (doubt for each in (mission, *parts) for doubt in each.turns.account.caveats)
    evidence = (
        listed(
            "Evidence from the step after the parts" if parts else "Evidence", render_all(shown)
        ),
        listed("Gaps", gaps, "None known."),
        listed("The agent's doubts", doubts, "It stated none."),
        f"### Cost\n{cost}. Made and checked by Automata as {mission.id}.",
    )
    return {"summary": paragraphs(*summary), "evidence": paragraphs(*evidence)}


def answer(answers: Sequence[FeedbackAnswer], scrub: Scrub) -> str:
    """One comment for feedback that the same revision dealt with."""
    commit, reply = answers[0].commit, answers[0].reply
    about = inert(scrub(", ".join(dict.fromkeys(_subject(each.feedback) for each in answers))))
    did = f"pushed {commit}, which passed its check" if commit else "changed nothing"
    return paragraphs(
        f"Automata looked at {_cut(about, LIST_CHARS)}, and {did}.",
        reply and f"The agent's answer, in its words:\n{_quote(reply, scrub)}",
        "\n".join(f"<!-- automata:answers {each.feedback.key} -->" for each in answers),
    )


def answered_in(body: str) -> list[str]:
    """The keys that one of Automata's comments answers. None in a person's, even as a quote."""
    return MARK.findall(body)


def _gaps(mission: Mission) -> list[str]:
    gaps = mission.ended.gaps if mission.ended else ()
    return [*render_all(gap for gap in gaps if not isinstance(gap, AgentDoubts))]


def _subject(feedback: Feedback) -> str:
    match feedback:
        case Comment(author=author):
            return f"what {author} wrote"
        case CiFailed(name=name):
            return f"the failure of {' '.join(name.split())}"
        case BaseConflicts(base=base):
            return f"the conflict with {base}"


def _quote(text: str, scrub: Scrub) -> str:
    return _cut(quoted(scrub(text)), TEXT_CHARS)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]} … (cut)"
