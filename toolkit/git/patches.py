"""A patch cut to a size, so that no file's change hides another's."""

import re

_FILE = re.compile(r"^(?=diff --git )", re.MULTILINE)
NAMES_CHARS = 6000
SHARE_MIN = 600  # Less shows nothing of a change.


def bounded(patch: str, size: int) -> str:
    """Small files whole, and an equal share of what is left for each large one."""
    if len(patch) <= size:
        return patch
    files = list(filter(None, _FILE.split(patch)))
    shown, unshown = files[: size // SHARE_MIN], files[size // SHARE_MIN :]
    room, shares = size, {}
    for served, index in enumerate(sorted(range(len(shown)), key=lambda i: len(shown[i]))):
        shares[index] = min(len(shown[index]), room // (len(shown) - served))
        room -= shares[index]
    parts = [_cut(text, shares[index]) for index, text in enumerate(shown)]
    if unshown:
        names = "\n".join(text.partition("\n")[0].rpartition(" b/")[2] for text in unshown)
        parts.append(f"[{len(unshown)} more files are cut.]\n{names[:NAMES_CHARS]}")
    return "".join(parts)


def _cut(text: str, size: int) -> str:
    if len(text) <= size:
        return text
    lost = sum(line.startswith("-") for line in text[size:].split("\n")[1:])
    return f"{text[:size]}\n[The rest is cut, with {lost} removed lines.]\n"
