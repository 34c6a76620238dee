"""Between plain text and Slack's markup. Nothing that goes out can ping, link or overflow."""

import re
from collections.abc import Sequence
from typing import Any

from actors.notifier.messages import Message
from actors.notifier.sentences import printable

SECTION_MAX = 3000
TEXT_MAX = 4000
MENTIONED_MAX = 10
CUT = "… (cut)"
ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def cut(text: str, size: int) -> str:
    """In UTF-16 units, the strictest way in which a service may count."""
    units = text.encode("utf-16-le", "replace")
    if len(units) <= size * 2:
        return text
    return units[: (size - len(CUT)) * 2].decode("utf-16-le", "ignore") + CUT


def escaped(text: str, size: int) -> str:
    safe = cut(printable(text[: size + 1]).translate(str.maketrans(ENTITIES)), size)
    return re.sub(rf"&[a-z]{{0,3}}(?={re.escape(CUT)}\Z)", "", safe)


def content_of(message: Message, owners: Sequence[str], conversation: str) -> dict[str, Any]:
    """`verbatim` keeps Slack from making a mention or a link out of bare words."""
    mention = "".join(f"<@{owner}> " for owner in owners[:MENTIONED_MAX]) * message.mention
    parts = [escaped(part, SECTION_MAX - len(mention)) or "…" for part in message.parts]
    parts[0] = mention + parts[0]
    blocks: list[dict[str, Any]] = [
        {"type": "section", "text": {"type": "mrkdwn", "text": part, "verbatim": True}}
        for part in parts
    ]
    if message.buttons:
        value = f"{conversation} {message.subject}"
        buttons = [
            {
                "type": "button",
                "action_id": label,
                "text": {"type": "plain_text", "text": label},
                "value": value,
            }
            for label in message.buttons
        ]
        blocks.append({"type": "actions", "elements": buttons})
    if message.subject:
        hint = {"type": "plain_text", "text": "Or type your answer in this thread."}
        blocks.append({"type": "context", "elements": [hint]})
    whole = escaped("\n\n".join(message.parts), TEXT_MAX - len(mention))
    return {"text": mention + whole, "blocks": blocks}


def typed(text: str, bot: str) -> str:
    """What the owner typed, before Slack turned its links and mentions into markup."""

    def unwrapped(found: re.Match[str]) -> str:
        target, _, label = found[1].partition("|")
        if target == f"@{bot}":
            return ""
        if not label or target[0] in "@#!":
            return target[0] + label.lstrip("@") if label else target
        return label if target.endswith(label) else f"{label} ({target})"

    text = re.sub(r"<([^<>|][^<>]*+)>", unwrapped, text)
    for character, entity in reversed(ENTITIES.items()):
        text = text.replace(entity, character)
    return text.strip()
