"""Whether the owner's words are a yes, a no, or neither for sure."""

import re

# A reason may follow these.
YES = frozenset(
    {"y", "yes", "yes please", "yep", "yeah", "approve", "approved", "allow", "allowed", "go ahead"}
)
# These count only on their own: what follows could be a condition that we cannot read, and
# "ok, let me look" is no approval.
BARE_YES = frozenset(
    {"ok", "okay", "sure", "lgtm", "ja", "oui", "d'accord", "si", "sí", "sì", "sim", "tak", "evet"}
    | {"да", "так", "نعم", "כן", "हाँ", "हां", "はい", "承認", "是", "是的", "好", "好的", "可以"}
    | {"同意", "네", "예", "👍", ":+1:", ":thumbsup:"}
)
NO = re.compile(
    r"(?:n|no|nope|deny|denied|reject|rejected|refuse|refused|nein|nee|nej|non|não|nie|hayır"
    r"|нет|ні|لا|לא|नहीं|いいえ|却下|不|不行|不要|否|아니요|아니오|👎|:-1:|:thumbsdown:)"
    r"(?!\w|['-]\w)"  # Not "non-breaking" or "n'importe",
    r"(?! (?:\w{1,3} )?(?:probl|проблем|worries|objection|idea))"  # nor "no problem".
)
# What takes back the yes before it.
HEDGE = re.compile(
    r"\b(?:but|not|no|don't|never|wait|hold|stop|later|except|unless|only|if|provided|as long as"
    r"|however|although|though|without|instead|aber|mais|pero|mas|ma)\b|\?"
    r"|^\s*(?:when|after|assuming|tomorrow|once \w+)\b"  # Not "yes, just this once".
    r"|[^\W\x00-\u024f]"  # Words in another script, which we cannot read.
)
SKIN_TONE = re.compile(r":skin-tone-\d:|[\U0001f3fb-\U0001f3ff]")


def approval_in(text: str) -> bool | None:
    """Only a plain yes approves: "yes, but not that one" is neither."""
    said = SKIN_TONE.sub("", text).strip().lower().replace("’", "'")
    if said.strip("¡.!。！ \u00a0\u202f") in BARE_YES:
        return True
    first, *reason = re.split(r"[,.!:;\n]", re.sub(r"^ok(?:ay)?,? ", "", said))
    if first.strip() in YES and not any(map(HEDGE.search, reason)):
        return True
    return False if NO.match(said) else None
