"""The owner's conversation: what has been heard, and what is still to be said."""

from msgspec import Struct

from projections.fold import Fold


class Chat(Struct):
    pass


fold: Fold[Chat] = Fold()
