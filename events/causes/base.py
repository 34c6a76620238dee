"""What every cause has in common."""

from typing import NewType

from msgspec import Struct

# What a log of format 1 holds in place of a cause. It is shown as it is, and never written anew.
Sentence = NewType("Sentence", str)


class Cause(Struct, frozen=True, omit_defaults=True, tag_field="type"):
    """A reason, a finding or a question, with its data and without its wording.

    As with events, a tag is spelled out and never changes, and a new field needs a default.
    """


class Quote(Cause, frozen=True, tag="quote"):
    """Somebody's own words: an agent's, the owner's, or a program's error."""

    text: str
