"""The stories of a `prd.json`, under the field names that loop tools commonly use."""

import json
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from typing import Any

from toolkit.backlog.items import Item, key
from toolkit.errors import SetupError

LISTS = ("userstories", "stories", "tasks", "features", "items")
CRITERIA = ("acceptancecriteria", "acceptance", "criteria", "steps")
DEPENDENCIES = ("dependson", "dependencies", "blockedby")
FINISHED = ("true", "yes", "1", "done", "passed", "complete", "completed", "cancelled", "canceled")
URGENCY = {"critical": 0, "high": 1, "medium": 2, "normal": 2, "low": 3}
PRIORITY_MAX = 1000

Story = Mapping[str, Any]


def story_items(text: str) -> list[Item]:
    """In the file's order, except that each comes after those that it depends on."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SetupError(f"it is not valid JSON: {error}") from error
    top = _fields(document) if isinstance(document, dict) else {"stories": document}
    if not isinstance(listed := _first(top, *LISTS) or [], list):
        raise SetupError("its stories are not a list")
    if odd := [number for number, each in enumerate(listed, 1) if not isinstance(each, dict)]:
        raise SetupError(f"story {odd[0]} is not an object")
    stories = list(map(_fields, listed))
    needs = _dependencies(stories)
    order = _in_dependency_order(stories, needs)
    position = {index: place for place, index in enumerate(order)}
    ranks = [_rank(story) for story in stories]
    given = [rank for rank in ranks if rank is not None]
    last = max(given) + 1 if given else 0
    feature = _text(top.get("branchname"))
    return [
        _item(
            stories[index],
            index,
            feature,
            last if (rank := ranks[index]) is None else rank,
            tuple(position[needed] for needed in needs[index]),
        )
        for index in order
    ]


def _item(story: Story, index: int, feature: str, rank: int, after: tuple[int, ...]) -> Item:
    name, description = _text(story.get("id")), _text(story.get("description"))
    title = _text(_first(story, "title", "name")) or description.partition("\n")[0]
    if not title:
        raise SetupError(f"story {name or index + 1} has neither a title nor a description")
    notes = _text(_first(story, "notes", "details"))
    parts = (title, description.removeprefix(title + "\n").strip(), notes and f"Notes: {notes}")
    goal = "\n\n".join(dict.fromkeys(filter(None, parts)))
    criteria = tuple(filter(None, map(_text, _listed(_first(story, *CRITERIA)))))
    done = any(
        _text(story.get(field)).lower() in FINISHED
        for field in ("passes", "done", "completed", "status")
    )
    # Every feature's file starts again at US-001, so an id alone identifies nothing.
    keys = [key(name, title), key(title, description)]
    keys += [key(name, "", other) for other in (description, feature) if name and other]
    return Item(title, goal, done, tuple(keys), criteria, -min(rank, PRIORITY_MAX), after)


def _rank(story: Story) -> int | None:
    """Lower goes first, as 1 before 2."""
    if not (given := _text(story.get("priority")).lower()):
        return None
    try:
        return URGENCY[given] if given in URGENCY else round(float(given.removeprefix("p")))
    except (ValueError, OverflowError) as error:
        raise SetupError(
            f"{_name(story)} has the priority {given!r}. Use a number, or high, medium or low"
        ) from error


def _dependencies(stories: list[Story]) -> list[list[int]]:
    places: dict[str, list[int]] = {}
    for index, story in enumerate(stories):
        places.setdefault(_text(story.get("id")).casefold(), []).append(index)
    if twice := [found for name, found in places.items() if name and len(found) > 1]:
        raise SetupError(f"two stories have the id {_name(stories[twice[0][0]])}")
    needs = []
    for story in stories:
        names = [name for name in map(_text, _listed(_first(story, *DEPENDENCIES))) if name]
        if unknown := [name for name in names if name.casefold() not in places]:
            raise SetupError(f"{_name(story)} depends on {unknown[0]}, which is no story's id")
        needs.append([places[name.casefold()][0] for name in names])
    return needs


def _in_dependency_order(stories: list[Story], needs: list[list[int]]) -> list[int]:
    sorter = TopologicalSorter(dict(enumerate(needs)))
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = " -> ".join(_name(stories[index]) for index in reversed(error.args[1]))
        raise SetupError(f"its dependencies form a cycle: {cycle}") from error
    order: list[int] = []
    ready: list[int] = []
    while sorter.is_active():
        for index in sorter.get_ready():
            heappush(ready, index)
        order.append(heappop(ready))
        sorter.done(order[-1])
    return order


def _fields(given: dict[str, Any]) -> Story:
    """`dependsOn` and `depends_on` are one field."""
    return {name.lower().replace("_", "").replace("-", ""): value for name, value in given.items()}


def _first(story: Story, *names: str) -> Any:
    return next((story[name] for name in names if story.get(name)), None)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    if isinstance(value, dict):
        value = _first(_fields(value), "text", "description", "title", "id") or json.dumps(value)
    if isinstance(value, list):
        return "\n".join(map(_text, value))
    return "" if value is None else str(value).strip()


def _name(story: Story) -> str:
    return _text(_first(story, "id", "title", "name", "description"))
