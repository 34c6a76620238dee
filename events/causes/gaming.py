"""Facts about the product's diff that suggest it is aimed at the tests."""

from events.causes.base import Cause
from toolkit.gaming.sign import SignKind


class GamingSign(Cause, frozen=True, tag="gaming_sign"):
    """Honest code can show one too, so it makes no check red. A judge or the owner weighs it."""

    kind: SignKind
    path: str
    line: int
    detail: str  # The code, values or name that it is about.
