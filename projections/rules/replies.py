"""Whether the owner's typed words are a yes, a no, a stop, or none of these for sure."""

import re
import unicodedata

# A reason may follow these.
YES = frozenset(
    {"y", "yes", "yes please", "yep", "yeah", "approve", "approved", "allow", "allowed", "go ahead"}
)
# A yes only where the question is whether to carry on: "resume" approves no guarded call.
CARRY_ON = frozenset({"carry on", "go on", "continue", "resume", "proceed"})
# These count only on their own: what follows could be a condition that we cannot read, and
# "ok, let me look" is no approval.
BARE_YES = frozenset(
    {"ok", "okay", "sure", "lgtm", "ja", "oui", "d'accord", "si", "sí", "sì", "sim", "tak", "evet"}
    | {"да", "так", "نعم", "כן", "हाँ", "हां", "はい", "承認", "是", "是的", "好", "好的", "可以"}
    | {"同意", "네", "예", "응", "👍", ":+1:", ":thumbsup:"}
)
NO = re.compile(
    r"(?:n|no|nope|deny|denied|reject|rejected|refuse|refused|nein|nee|nej|non|não|nie|hayır"
    r"|нет|ні|لا|לא|नहीं|いいえ|却下|不|不行|不要|否|아니요|아니오|👎|:-1:|:thumbsdown:)"
    r"(?!\w|['-]\w)"  # Not "non-breaking" or "n'importe",
    r"(?! (?:\w{1,3} )?(?:probl|проблем|worries|objection|idea))"  # nor "no problem".
)
# What takes back the yes before it.
HEDGE = re.compile(
    r"\b(?:but|not|no(?! longer)|don'?t|never|wait|hold|stop|pause|later|except|unless|only|if"
    r"|halt|abort|cancel(?: it| that|$)|(?:keep|leave|stay) (?:\w+ ){0,2}(?:paused|held|stopped)"
    r"|i(?:'ll| will) (?:look|check)|let me"
    r"|provided|as long as|however|although|though|without|instead"
    r"|aber|mais|pero|mas|ma)\b|\?"
    r"|^\s*(?:when|after|assuming|tomorrow|once \w+)\b"  # Not "yes, just this once".
    r"|[^\W\x00-\u024f]"  # Words in another script, which we cannot read.
)
# As `_bare` leaves them. The languages are those of yes and no.
STOP = (
    r"stop|pause|halt|stopp|stoppe|stoppen|anhalten|aufhören|hör auf|pausieren|pauze|pauzeer"
    r"|stoppa|pausa|paus|arrête|arrêtez|arrêter|arrete|arretez|arrêt|stoppez"
    r"|arr[êe]te toi|párate|止めろ|やめてくれ|그만둬|abort|para|parar|pare|pausar"
    r"|alto|detente|detener|basta|ferma|fermati|fermo|stój|zatrzymaj|wstrzymaj|pauza|dur|durdur"
    r"|duraklat|стоп|стой|пауза|остановись|останови|остановить|хватит|стій|зупини|зупинись|зупинити"
    r"|توقف|قف|أوقف|إيقاف|עצור|עצרי|הפסק|תפסיק|השהה|रुको|रुकें|रुकिए|रुक जाओ|रोको|रोकें|बंद करो"
    r"|(?:止まって|止めて|やめて|とめて|(?:一時)?停止して|中止して)(?:ください)?|止まれ|やめろ"
    r"|ストップ|一時停止|中止|中断|[请請]?(?:停|停止|停下|停下来|停一下|暂停|暫停)"
    r"|(?:멈춰|그만해|중지해|정지해|중단해)(?:요|라| ?줘| ?주세요)?|멈추세요|그만|중지|중단|스톱"
    r"|(?:일시 ?)?정지|일시 ?중지|octagonal sign|raised hand|double vertical bar"
)
AROUND_STOP = (
    r"please|pls|now|right now|immediately|it|all|everything|work|working|spending|the fleet"
    r"|(?:(?:the|this|all) )?(?:agent|mission|run)s?|this|for (?:today|tonight)|hey|thanks"
    r"|(?:can|could) you|for now|ok|okay|no|wait|just|automata|bitte|sofort|por favor|per favore"
    r"|s il (?:te|vous) plaît|stp|svp|proszę|lütfen|пожалуйста|будь ласка|제발|당장|일단|잠깐"
)
BARE_STOP = re.compile(rf"(?:(?:{AROUND_STOP}) )*(?:{STOP}) (?:(?:{STOP}|{AROUND_STOP}) )*")
THANKS = ("please", "thanks", "thank you")
SIGNS = dict.fromkeys("🛑✋⏸⏹", " stop ")
STOP_CHARS_MAX, STOP_TEXT_CHARS_MAX = 80, 400
# A whole clause that puts the answer off, unlike "wait for the lock".
PUTTING_OFF = re.compile(
    r"(?:please )?(?:wait|(?:hold|hang) on|hold(?: off| it)?|not (?:yet|now|ready(?: yet)?)|later"
    r"|(?:wait|just|one|give me) (?:an? )?(?:moment|minute|sec|second|bit)|still (?:broken|down)"
    r"|let me (?:think|look|check|see)\b.*|i (?:m|am) (?:on it|(?:still )?(?:looking|checking)\b.*)"
    r"|(?:do not|don ?t) (?:continue|go on|carry on|resume|proceed|(?:re)?start)(?: yet| now)?"
    r"|warte|noch nicht|wacht|vänta|attends|attendez|pas encore|espera|espere|todavía no"
    r"|aspetta|czekaj|poczekaj|bekle|подожди|погоди|зачекай|انتظر|חכה|待って|ちょっと待って|まだ"
    r"|等等|等一下|稍等|잠깐|잠깐만|잠시만|기다려|아직)(?: please)?"
)
CLAUSES = re.compile(r"[,.!:;\n—，。！、]| - ")
SKIN_TONE = re.compile(r":skin-tone-\d:|[\U0001f3fb-\U0001f3ff]")


def is_stop(text: str) -> bool:
    """Whether it says "stop" or "pause", in any case, and nothing else but "not yet" or so."""
    clauses = map(_bare, CLAUSES.split(text)) if len(text) <= STOP_TEXT_CHARS_MAX else ()
    rest = " ".join(clause for clause in clauses if not PUTTING_OFF.fullmatch(clause))
    return any(
        len(said) <= STOP_CHARS_MAX and BARE_STOP.fullmatch(f"{said} ")
        for said in (_bare(text), _bare(rest))
    )


def asks_to_wait(text: str) -> bool:
    """Whether it puts an answer off, as "wait, do not continue yet" does."""
    return any(PUTTING_OFF.fullmatch(_bare(part)) or is_stop(part) for part in CLAUSES.split(text))


def is_question(text: str) -> bool:
    """A mark inside a word, as in a URL, makes none."""
    return bool(re.search(r"\?(?![\w=&])|[？؟]", text))


def reason_in(text: str) -> str:
    """What follows a typed yes or no. Empty if the text is neither, or says no more."""
    if approval_in(text, YES | CARRY_ON) is None:
        return ""
    _, *rest = CLAUSES.split(text.strip(), maxsplit=1)
    reason = "".join(rest).strip()
    bare = text.startswith(":") or not _bare(reason) or _bare(reason) in (*YES, *CARRY_ON, *THANKS)
    return "" if bare else reason


def flagged(text: str) -> tuple[str, bool | None]:
    """The reason and the decision of "--yes REASON", whose dashes a phone may have joined."""
    found = re.fullmatch(r"(?:--|[—–])(yes|no)(?:\s+(.*))?", text, re.DOTALL | re.IGNORECASE)
    return (found[2] or "", found[1].lower() == "yes") if found else (text, None)


def _bare(text: str) -> str:
    """The text in lower case, with single spaces between its words and no punctuation or markup."""
    text = unicodedata.normalize("NFKC", SKIN_TONE.sub("", text)).replace("İ", "i").lower()
    kept = (SIGNS.get(c, c if _is_spoken(c) else " ") for c in text)
    return " ".join("".join(kept).split())


def _is_spoken(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" and character != "\ufe0f"


def approval_in(text: str, yes: frozenset[str] = YES) -> bool | None:
    """True for a yes, False for a no, and otherwise None.

    Only a plain yes approves: "yes, but not that one" is neither.
    """
    said = SKIN_TONE.sub("", text).strip().lower().replace("’", "'")
    if said.strip("¡.!。！ \u00a0\u202f") in BARE_YES:
        return True
    first, *reason = re.split(r"[,.!:;\n]", re.sub(r"^ok(?:ay)?,? ", "", said))
    if first.strip() in yes and not any(map(HEDGE.search, reason)):
        return True
    return False if NO.match(said) else None
