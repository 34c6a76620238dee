"""Between plain text and Slack's markup. Nothing that goes out can ping, link or overflow."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from projections.text.chat_messages import CUT, Message, cut
from projections.text.formatting import printable

SECTION_MAX = 3000
TEXT_BYTES = 4000  # chat.update counts UTF-8 bytes, though its reference says characters.
MENTIONED_MAX = 10
ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def _cut_bytes(text: str, size: int) -> str:
    if len(data := text.encode(errors="replace")) <= size:
        return text
    return data[: size - len(CUT.encode())].decode(errors="ignore") + CUT


def _escaped(text: str, size: int, shorten: Callable[[str, int], str] = cut) -> str:
    safe = shorten(printable(text[: size + 1]).translate(str.maketrans(ENTITIES)), size)
    return re.sub(rf"&[a-z]{{0,3}}(?={re.escape(CUT)}\Z)", "", safe)  # Half an entity.


def content_of(message: Message, owners: Sequence[str], conversation: str) -> dict[str, Any]:
    """The `text` and `blocks` of a post."""
    mentioned = owners[:MENTIONED_MAX] if message.mention else ()
    mention = "".join(f"<@{owner}> " for owner in mentioned)
    first, *others = (_escaped(part, SECTION_MAX - len(mention)) or "…" for part in message.parts)
    blocks = [_section(part) for part in (mention + first, *others)]
    if message.buttons:
        buttons = [_button(label, f"{conversation} {message.subject}") for label in message.buttons]
        blocks.append({"type": "actions", "elements": buttons})
    if message.subject:
        hint = {"type": "plain_text", "text": "Or type your answer in this thread."}
        blocks.append({"type": "context", "elements": [hint]})
    whole = _escaped("\n\n".join(message.parts), TEXT_BYTES - len(mention), _cut_bytes)
    return {"text": mention + whole, "blocks": blocks}


def _section(text: str) -> dict[str, Any]:
    """A section block. `verbatim` keeps Slack from making a mention or a link out of bare words."""
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}


def _button(label: str, value: str) -> dict[str, Any]:
    text = {"type": "plain_text", "text": label}
    return {"type": "button", "action_id": label, "text": text, "value": value}


def typed(text: str, bot: str) -> str:
    """What the owner typed, before Slack turned its links and mentions into markup."""

    def unwrapped(found: re.Match[str]) -> str:
        target, _, label = found[1].partition("|")
        if target == f"@{bot}":
            return ""
        if not label:
            return target
        if target[0] in "@#!":  # A member, a channel or a group.
            return target[0] + label.lstrip("@")
        return label if target.endswith(label) else f"{label} ({target})"

    text = re.sub(r"<([^<>|][^<>]*+)>", unwrapped, text)
    for character, entity in reversed(ENTITIES.items()):
        text = text.replace(entity, character)
    return text.strip()
