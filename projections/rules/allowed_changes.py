"""What an improvement may change by itself, and what needs the owner. All else is refused."""

import msgspec

from events.causes import planning
from events.causes.base import Quote
from events.causes.planning import Refusal
from events.proposals import Change
from projections.improvements import setting_value
from projections.purpose import BEGIN, IMPROVE, REFILL, RETROSPECT
from projections.state import State
from projections.text.briefing import STRATEGY_CHARS

CLAUDE_MD_CHARS = 20_000
WORK_PROMPTS = ("worker", "phases", "plan", "stuck", "directions", "review", "lenses")
FREE_PROMPTS = (*WORK_PROMPTS, "proposing", BEGIN, REFILL, RETROSPECT, IMPROVE)
GUARDED_PROMPTS = ("verify", "arbitrate", "scope")  # They rule on what counts as done.
# Name -> the least and the most.
THRESHOLDS = {
    "stagnation": (2, 6),
    "handoff_rounds": (2, 12),
    "agent_timeout": (300, 7200),
    "idle_timeout": (120, 1800),
    "test_timeout": (60, 3600),
    "review_timeout": (600, 1800),
}
CAPS = ("budget_usd", "daily_budget_usd", "budget_tokens", "max_loops", "reserve_percent")
CHECK_RULES = ("test", "quick_test", "allow_test_changes", "tolerate_failing", "flaky_reruns")
GUARDED_SETTINGS = (*CAPS, *CHECK_RULES)
# The owner approves what is shown whole, so what needs approval is short.
CHARS_MAX = {
    "strategy": STRATEGY_CHARS,
    "claude_md": CLAUDE_MD_CHARS,
    "prompt": 8000,
    "setting": 1000,
}
OTHER_CHARS_MAX = 4000


def needs_approval(change: Change) -> bool:
    guarded = {"prompt": GUARDED_PROMPTS, "setting": GUARDED_SETTINGS}
    return change.kind == "policy" or change.name in guarded.get(change.kind, ())


def refusal(state: State, change: Change) -> Refusal | None:
    """None if the change may be tried."""
    most = CHARS_MAX.get(change.kind, OTHER_CHARS_MAX)
    if change.kind == "none":
        return planning.NoChange()
    if not change.text.strip() or len(change.text) > most:
        return planning.WrongLength(most)
    if change.kind == "prompt" and change.name not in (*FREE_PROMPTS, *GUARDED_PROMPTS):
        return planning.NotListed("prompt")
    if change.kind == "strategy" and not state.purpose.drawn:
        return planning.NoPurpose()
    if change.kind == "claude_md" and state.settings.deliver != "land":
        return planning.NotSeenByMissions()
    if change.kind == "code" and not (state.own_checkout and state.settings.test):
        return planning.NotOwnCheckout()
    if change.kind == "setting" and (fault := _setting_fault(state, change)):
        return fault
    objection = (state.purpose.objections or {}).get(change.kind)
    return Quote(objection) if objection else None


def _setting_fault(state: State, change: Change) -> Refusal | None:
    if change.name not in (*THRESHOLDS, *GUARDED_SETTINGS):
        return planning.NotListed("setting")
    try:
        value = setting_value(change)
    except msgspec.MsgspecError as error:
        return planning.InvalidValue(str(error))
    if value == getattr(state.settings, change.name):
        return planning.SameValue()
    if change.name in THRESHOLDS:
        least, most = THRESHOLDS[change.name]
        if value is None or not least <= value <= most:
            return planning.OutOfRange(least, most)
    return None


def describe(state: State) -> str:
    """The list, for the session that proposes a change."""

    def shown(name: str) -> str:
        return f"{name} (now {msgspec.json.encode(getattr(state.settings, name)).decode()[:200]})"

    ranges = (f"{shown(name)} from {low} to {high}" for name, (low, high) in THRESHOLDS.items())
    guide = "`claude_md`: the whole new CLAUDE.md. Keep what is there unless it is the cause."
    lines = [
        "`strategy`: the whole new strategy.",
        *[guide] * (state.settings.deliver == "land"),
        f"`prompt`: the whole new text of one of {', '.join(FREE_PROMPTS)}. Keep its $names.",
        f"`setting`: a JSON value for one of {'; '.join(ranges)}. "
        "The first two count rounds, the others seconds. Where it is null, Automata chooses.",
        f"Only if the owner approves: `setting` for {', '.join(map(shown, GUARDED_SETTINGS))}; "
        f"`prompt` for {', '.join(GUARDED_PROMPTS)}; `policy`, the whole new policy.toml. "
        "A command is given as it is typed, not as JSON.",
    ]
    if state.own_checkout:
        lines.append("`code`: a mission to change Automata's own code, with its title as `name`.")
    return "\n".join(f"- {text}" for text in [*lines, "`none`: nothing here would help."])
