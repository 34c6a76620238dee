"""The last policy, kept as JSON: importing the TOML parser would add a third to the hook's time."""

from __future__ import annotations

import json
import os

from toolkit.guard.policy import Policy, parse_document, policy_from


def remembered_policy(text: str, folder: str) -> Policy:
    """The policy for this text, from the cache if it is there.

    `folder` must be one that the guard protects. The copy counts only for the very same text.
    """
    if not text:
        return Policy()
    path = f"{folder}/last-policy.json"
    try:
        with open(path, encoding="utf-8") as file:  # noqa: PTH123
            return policy_from(json.load(file)[text])
    except (OSError, ValueError, KeyError):  # Such as a copy that another hook is still writing.
        document = parse_document(text)
    policy = policy_from(document)
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)  # noqa: PTH103
        with open(path, "w", encoding="utf-8") as file:  # noqa: PTH123
            file.write(json.dumps({text: document}))
    except OSError:
        pass  # The next call is only slower.
    return policy
