"""What may be given for each setting, by a flag, a variable, `config.toml` or an improvement.

No stored event is held to this, so a range may be tightened or a choice dropped here.
"""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from events.settings import Settings

Count = Annotated[int, Meta(ge=1, le=1_000_000)]
CountOrOff = Annotated[int, Meta(ge=0, le=1_000_000)]
Amount = Annotated[float, Meta(gt=0, le=1e9)]
Agent = Literal["claude", "codex", "command"]

STORED: dict[str, Any] = {field.name: field.type for field in msgspec.structs.fields(Settings)}
# Where today's default differs from the stored form's, which is what 0.1.0 did.
DEFAULTS: dict[str, Any] = {"verify_spec": "auto", "test_changes": "judge"}
ACCEPTED: dict[str, Any] = STORED | {
    "flaky_reruns": CountOrOff,
    "max_loops": Count,
    "stagnation": CountOrOff,
    "handoff_rounds": Count,
    "review_every": Count,
    "budget_usd": Amount | None,
    "daily_budget_usd": Amount | None,
    "budget_tokens": Annotated[int, Meta(ge=1, le=10**12)] | None,
    "billing": Literal["auto", "api", "subscription"],
    "reserve_percent": Annotated[float, Meta(ge=0, lt=100)],
    "on_limit": Literal["wait", "stop"],
    "agent_timeout": Amount | None,
    "idle_timeout": Amount | None,
    "test_timeout": Amount | None,
    "review_timeout": Amount,
    "agent": Agent,
    "review_agent": Literal["", Agent],
    "verify_agent": Literal["", Agent],
    "planner_agent": Literal["", Agent],
    "permission_mode": Literal["dontAsk", "acceptEdits", "bypassPermissions", "default", "auto"],
    "sandbox": Literal["auto", "required", "off"],
    "deliver": Literal["land", "branch", "pr"],
    "workers": Annotated[int, Meta(ge=1, le=256)],
}
