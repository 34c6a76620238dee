"""Recording the owner's statement of the purpose."""

from actors.runtime.owner import Owner
from automata.workspace import Opened
from events.purpose import PurposeStated
from projections.state import State
from toolkit.errors import SetupError

WORDS_CHARS_MAX = 20_000


def checked_words(words: str) -> str:
    if not words.strip() or len(words) > WORDS_CHARS_MAX:
        raise SetupError(f"The purpose must have from 1 to {WORDS_CHARS_MAX:,} characters.")
    return words.strip()


def state_purpose(opened: Opened, words: str) -> bool:
    """Whether the words were new. The same ones again would only pay for another plan."""
    words = opened.site.log.scrub(checked_words(words))

    def stated(state: State) -> list[PurposeStated]:
        same = any(latest.words == words for latest in state.purpose.revisions[-1:])
        return [] if same else [PurposeStated(words)]

    return bool(Owner(opened.site).act(stated))
