import io
import json
import random

import pytest

from toolkit.backlog.items import recognise
from toolkit.backlog.reading import is_backlog, read_backlog
from toolkit.errors import SetupError

TODO = """\
# Backlog

Some words, and [x] in a sentence.

- [ ] Add a **CSV** flag, as in [the guide](https://example.com)
  - quote commas
  - [ ] add a header

  ```sh
  - [ ] not an item
  ```
- [x] Write the README
  - [ ] belongs to a finished item
- [ ] ~~Dropped~~
- [ ]
- [x](https://example.com) is a link

<!--
- [ ] commented out
-->

```
- [ ] an example
```

## Parser
* Numbers
  1. [ ] Accept `1_000` <!-- soon -->
  2. [X] Accept 0x10
+ []   Say which line
is wrong
"""


def read(text, name="TODO.md"):
    file = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8-sig")
    file.buffer.name = name
    return read_backlog(file)


def prd(*stories, **top):
    return read(json.dumps({**top, "userStories": stories}), "prd.json")


def test_each_task_that_is_in_no_other_is_an_item_with_what_is_nested_as_its_details():
    items = [item for item in read(TODO) if not item.done]
    assert [item.title for item in items] == [
        "Add a CSV flag, as in the guide",
        "Accept `1_000`",
        "Say which line",
    ]
    assert items[0].goal == (
        "Add a **CSV** flag, as in [the guide](https://example.com)\n\n"
        "- quote commas\n- [ ] add a header\n\n```sh\n- [ ] not an item\n```"
    )
    assert items[1].goal.endswith("\n\nListed under: Parser > Numbers")
    assert items[2].goal == "Say which line\nis wrong\n\nListed under: Parser"
    assert sum(item.done for item in read(TODO)) == 3


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace("- [ ] Add", "-[ ] Add"),
        lambda text: f"---\ntitle: Backlog\n---\n{text}",
    ],
)
def test_a_checklist_gives_the_same_items_however_it_was_saved(saved):
    assert read(saved(TODO)) == read(TODO)


def test_stories_keep_their_criteria_and_priority_and_come_after_what_they_depend_on():
    first, second, third = prd(
        {"id": "US-1", "title": "Show it", "priority": 2, "dependsOn": ["us-2"], "notes": "Soon"},
        {"id": "US-2", "title": "Store it", "priority": "1", "acceptance_criteria": ["Saved"]},
        {"id": 3, "description": "Plan it\nin full", "passes": True},
    )
    assert (first.title, first.criteria, first.priority) == ("Store it", ("Saved",), -1)
    assert (second.goal, second.after, second.priority) == ("Show it\n\nNotes: Soon", (0,), -2)
    assert (third.goal, third.done, third.priority) == ("Plan it\n\nin full", True, -3)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("TODO.md", " \n", "it is empty"),
        ("TODO.md", "- Add a flag\n", "no checklist items"),
        ("prd.json", '{"userStories": []}', "no stories"),
        ("prd.json", '{"userStories": [{"title": "A"},]}', "not valid JSON.*column"),
        ("prd.json", "[" * 100_000, "not valid JSON"),
        ("prd.json", '{"userStories": ["A"]}', "story 1 is not an object"),
        ("<stdin>", '[{"id": "A"}]', "story A has neither"),
        ("prd.json", '[{"id": "A", "dependsOn": ["B"]}]', "A depends on B, which is no"),
        ("prd.json", '[{"id": "A", "dependsOn": "A"}]', "cycle: A -> A"),
        ("prd.json", '[{"id": "A"}, {"id": "A"}]', "two stories have the id A"),
        ("prd.json", '[{"title": "A", "priority": "soon"}]', "A has the priority 'soon'"),
    ],
    ids=lambda value: value[:30],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(name, text, cause):
    with pytest.raises(SetupError, match=cause):
        read(text, name)


@pytest.mark.parametrize("seed", range(20))
def test_after_ticking_moving_and_adding_only_what_was_added_is_new(seed):
    chance = random.Random(seed)
    tasks = [(f"Task {chance.randrange(6)}", f"  detail {number}\n") for number in range(8)]

    def written(tasks, ticks):
        return "".join(
            f"## {chance.choice('AB')}\n- [{chance.choice(ticks)}] {title}\n{details}"
            for title, details in tasks
        )

    earlier = {item.goal.split("\n")[1]: item.keys for item in read(written(tasks, " "))}
    tasks.append((tasks[0][0], "  detail new\n"))
    chance.shuffle(tasks)
    items = read(written(tasks, " x"))
    found = recognise(items, earlier)
    assert [found.get(place, "detail new") for place in range(9)] == [d.strip() for _, d in tasks]


def test_a_story_is_known_after_a_new_title_but_not_by_its_id_in_another_feature():
    (story,) = prd({"id": "US-1", "title": "Store it"}, branchName="tags")
    earlier = {"M-001": story.keys}
    assert recognise(prd({"id": "US-1", "title": "Save it"}, branchName="tags"), earlier)
    assert recognise(prd({"id": "US-7", "title": "Store it"}), earlier)
    assert not recognise(prd({"id": "US-1", "title": "Log in"}, branchName="users"), earlier)


def test_a_goal_with_several_open_items_looks_like_a_backlog():
    assert is_backlog(TODO)
    assert not is_backlog("{braces} in a goal\n- [ ] one step")
