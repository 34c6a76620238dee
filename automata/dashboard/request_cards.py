"""A request to the owner, with all that is needed to answer it."""

from typing import Any

from msgspec.structs import replace

from events.causes.requests import CallAsked
from events.owner import RequestOpened
from projections.mission import Mission
from projections.rules.requests import NEEDS_YES_OR_NO
from projections.state import State
from projections.text.wording import render


def request_card(state: State, request: RequestOpened) -> dict[str, Any]:
    mission, question = state.missions.get(request.mission), request.text
    call = ""
    if isinstance(question, CallAsked):  # In prose, its backticks would be taken for quotation.
        call, question = question.target, replace(question, target="")
    return {
        "id": request.request,
        "kind": request.kind,
        "text": render(question),
        "call": call,
        "time": request.time,
        "mission": request.mission,
        "title": mission.title if mission else "",
        "yes_or_no": request.kind in NEEDS_YES_OR_NO,
        "change": _changed_tests(mission, request) if mission else None,
    }


def _changed_tests(mission: Mission, request: RequestOpened) -> dict[str, Any] | None:
    """The trees whose comparison showed what the request is about."""
    check = mission.checks.judged
    if not (request.weakenings and check and check.tested):
        return None
    paths = sorted({change.path for change in request.weakenings})
    return {"trees": (mission.checks.base, check.tested), "paths": paths}
