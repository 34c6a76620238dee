"""Removes credentials from text before it is logged, exported or sent.

No match holds a quote or splits a backslash escape, so a line of JSON stays valid. Every pattern
starts with a literal and none backtracks far, so the time is linear.
"""

import json
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import lru_cache
from urllib.parse import quote, unquote

REDACTED = "[redacted]"
KNOWN_LENGTH_MIN = 8  # Shorter values, such as "test", would blank ordinary words.
TOKEN_LENGTH_MIN = 12  # Shorter ones are tests' values, which the agent needs to see.

Span = tuple[int, int]

_TOKENS = [
    re.compile(shape, re.ASCII)
    for shape in (
        r"gh[pousr]_[A-Za-z0-9]{30,}",
        r"github_pat_\w{30,}",
        r"gl(?:pat|rt|dt|ptt)-[\w.-]{20,}",
        r"x(?:ox[a-z]|app)-\d[\w-]{9,}",
        r"sk-(?:ant-|proj-|svcacct-|admin-|or-)[\w-]{16,}",
        r"sk-[A-Za-z0-9]{32,}",
        r"sk_(?:live|test)_[A-Za-z0-9]{16,}",
        r"rk_(?:live|test)_[A-Za-z0-9]{16,}",
        r"whsec_[A-Za-z0-9+/=]{24,}",
        r"A[KS]IA[A-Z0-9]{16}\b",
        r"AIza[\w-]{35}",
        r"ya29\.[\w.-]{30,}",
        r"npm_[A-Za-z0-9]{36}",
        r"pypi-Ag[\w-]{40,}",
        r"hf_[A-Za-z0-9]{30,}",
        r"dckr_pat_[\w-]{20,}",
        r"do[opr]_v1_[a-f0-9]{64}",
        r"shp(?:at|ca|pa|ss)_[a-f0-9]{32}",
        r"hv[sb]\.[\w-]{24,}",
        r"SG\.[\w-]{16,32}\.[\w-]{32,}",
        r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
        r"eyJ(?<![\w-]{4}eyJ)[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]*",  # A JSON Web Token.
    )
]
# In these, group 1 is the secret.
_URL_PASSWORD = r"""://[^\s:/@"'\\]{0,200}+:(?!\d{1,5}[?#])([^\s/"'\\]{1,300})@(?=[\w\[/])"""
_IN_CONTEXT = [
    re.compile(shape, re.ASCII)
    for shape in (
        _URL_PASSWORD,
        r"/services/T[A-Z0-9]+/B[A-Z0-9]+/(\w{16,})",  # A Slack webhook.
        r"/api/webhooks/\d+/([\w-]{30,})",  # A Discord webhook.
        r":(?<=\d{8}:)(AA[\w-]{30,})",  # A Telegram bot's token.
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        r"((?:(?:\s|\\+[nr])++(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): [\w,-]++"
        r"|[A-Za-z0-9+/=]++(?=(?:\s|\\+[nr])++-----END)))++)",
    )
]
_QUOTE = r"""(?:\\*+["'])?"""
# These run on lower-cased text, which is many times faster than ignoring case.
_HEADER = re.compile(
    rf"authorization{_QUOTE}[ \t]{{0,8}}[:=][ \t]{{0,8}}{_QUOTE}"
    r"(?![\d.e+-]++[,}])(bearer |basic |token |bot )?([\w.~+/=-]{8,}+)(?![(\[])",
    re.ASCII,
)
_ASSIGNMENTS = [
    re.compile(
        rf"{word}(?P<sign>{_QUOTE}[ \t]{{0,8}}(?:=>|:=|[:=])[ \t]{{0,8}}| )(?P<quote>{_QUOTE})"
        r"""(?P<value>[^\s"'\\,;&(){}\[\]<>`=][^\s"'\\,;&(){}\[\]<>`]{7,4000}+)(?![(\[])""",
        re.ASCII,
    )
    for word in ("token", "secret", "secret_key_base", "pass(?:word|wd|phrase)?", "key", "auth")
]
# What makes a "key" that follows it a secret one.
_KIND_OF_KEY = re.compile(r"(?:api|secret|access|private|signing|encryption|master|account)[_-]?$")
# A name in code, such as `self.expected_token2`.
_CODE = re.compile(r"_*+[A-Za-z]++\d{0,3}(?:[._-]++[A-Za-z]*+\d{0,3})*+:?")
_ORDINARY = re.compile(
    r"[~^v]?\d{1,4}\.\d{1,4}\.\d{1,4}[\w.+-]{0,20}|(?:workspace|npm|file|link):.*"  # A version.
    r"|\d{4}-\d\d-\d\d[T\d:.+Z-]*|\d++[./]\d++[a-z]{1,3}"  # A date or a measure.
    r"|(?:[a-z_.-]++(?:\d{1,3}+[a-z]?)?/)++[a-z_.-]++\d{0,3}+(?:\.[a-z]{1,5})*+"  # A path.
    r"|(?:[a-z\d_]++\.)*+\w{0,30}PrivateKey\w{0,9}|!?[a-z_]++(?:[.+*][a-z_]++)++"  # Code.
)
_STAND_INS = ("pass", "password", "postgres", "root", "guest", "test", "secret")
_SECRET_NAME = re.compile(
    r"(?:^|_)(?:TOKEN|SECRET|PASSPHRASE|PASS|PAT|KEY|APIKEY|CREDENTIALS?|WEBHOOK(?:_URL)?)$"
    r"|PASSWORD$|PASSWD$|SECRET_KEY_BASE$"
)
_MARK = re.compile(r"\[masked:[\w.-]+\]")  # What stands for a value that is hidden already.
_COLUMN = re.compile(r"[a-z]++_[a-z]++")  # Such as the `user_id` of `PARTITION_KEY`.


def redact(text: str, known: Iterable[str] = (), spared: Container[str] = ()) -> str:
    """The text without credentials.

    `known` holds values to remove whatever they look like, and `spared` those to leave.
    """
    marks = {found.end(): found.start() for found in _MARK.finditer(text)}
    spans = [
        (start, end)
        for start, end in (*_known(text, known), *_shaped(text), *_named(text))
        if text[start:end] not in spared
        and min(marks.get(end, end), marks.get(end + 1, end)) > start
    ]
    pieces, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            kept = text[position:start]
            backslashes = len(kept) - len(kept.rstrip("\\"))
            splits_escape = backslashes % 2 == 1
            pieces += [kept[:-1] if splits_escape else kept, REDACTED]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def secret_values(environment: Mapping[str, str]) -> list[str]:
    """The values of secret-named variables, and the passwords in URLs, longest first."""
    values = set()
    for name, value in environment.items():
        if _holds_a_secret(name.upper(), value.strip()):
            values.add(value.strip())
        for password in re.findall(_URL_PASSWORD, value, re.ASCII):
            values |= {password, unquote(password)}
    return sorted(filter(is_distinctive, values), key=lambda value: (-len(value), value))


def shaped_secrets(text: str) -> list[str]:
    """Well-known tokens, the passwords in URLs, and the bodies of private keys."""
    return list(filter(is_distinctive, (text[start:end] for start, end in _shaped(text))))


@lru_cache(maxsize=4096)
def spellings(value: str) -> frozenset[str]:
    """The value as it is, in a URL, in JSON, and as Python prints it in a list or a dictionary."""
    in_json = {json.dumps(value, ensure_ascii=plain)[1:-1] for plain in (True, False)}
    return frozenset({value, quote(value, safe="", errors="replace"), repr(value)[1:-1], *in_json})


def _holds_a_secret(name: str, value: str) -> bool:
    is_path = value.startswith(("/", "~/", "./")) and "." in value
    if is_path or "PUBLIC" in name:
        return False
    if name.endswith("_KEY") and _COLUMN.fullmatch(value):
        return bool(_KIND_OF_KEY.search(name.removesuffix("KEY").lower()))
    if _SECRET_NAME.search(name):
        return True
    # Only the value tells `API_KEY_PROD` from `KEY_FORMAT`.
    has_secret_word = any(map(_SECRET_NAME.search, name.split("_")))
    return has_secret_word and _looks_random(value)


def _looks_random(value: str) -> bool:
    """Whether a value looks generated.

    Not a URL or a path, and with a long run of letters that has several digits in it.
    """
    runs = re.findall(r"[A-Za-z0-9]{16,}", value)
    is_mixed = any(sum(map(str.isdigit, run)) >= 3 for run in runs)
    return is_mixed and _looks_secret(value) and not value.startswith("/")


def is_distinctive(value: str) -> bool:
    """Whether a value is unusual enough to search for.

    A password like `postgres` is also an ordinary word of the output.
    """
    is_word = value.isalpha() and value.islower() and len(value) < TOKEN_LENGTH_MIN
    return len(value) >= KNOWN_LENGTH_MIN and not is_word and not value.isdigit()


def _known(text: str, known: Iterable[str]) -> Iterator[Span]:
    for value in known:
        if len(value) >= KNOWN_LENGTH_MIN:
            for spelling in filter(text.__contains__, spellings(value)):
                yield from (found.span() for found in re.finditer(re.escape(spelling), text))


def _shaped(text: str) -> Iterator[Span]:
    for pattern in _TOKENS:
        for found in pattern.finditer(text):
            before = text[max(0, found.start() - 2) : found.start()]
            # A letter before it makes it part of a word, unless that is the n of a `\n`.
            if before[-1:] != "\\" and (not before[-1:].isalnum() or before[0] == "\\"):
                yield found.span()
    for pattern in _IN_CONTEXT:
        yield from (found.span(1) for found in pattern.finditer(text) if not _stands_in(found[1]))


def _stands_in(value: str) -> bool:
    """A variable, a placeholder, or the password that every local database has."""
    return value.startswith(("$", "{")) or value.strip("<>[]") in _STAND_INS


def _named(text: str) -> Iterator[Span]:
    # Through ASCII, because lower-casing some other letters changes the length of the text.
    lowered = text.encode("ascii", "replace").lower().decode()
    for found in _HEADER.finditer(lowered):
        value = text[found.start(2) : found.end(2)]
        if _looks_secret(value) or (found[1] and not value.islower() and not value.isupper()):
            yield found.span(2)
    for pattern in _ASSIGNMENTS:
        for found in pattern.finditer(lowered):
            if _is_secret_assignment(text, found):
                yield found.span("value")


def _is_secret_assignment(text: str, found: re.Match[str]) -> bool:
    start, end = found.span("value")
    before = found.string[max(0, found.start() - 24) : found.start()]
    is_variable = found["sign"] == "=" and text[found.start() : found.start("sign")].isupper()
    if found["sign"] == " " and not re.search(r"--[a-z-]*$", before):
        return False  # Prose, and not an option such as `--token VALUE`.
    if found["sign"][0] in '"\\' and not found["quote"]:
        return False  # A JSON number.
    if found[0].startswith("key") and not _KIND_OF_KEY.search(before):
        return False
    if found[0].startswith("pass:") and not before.endswith("_"):
        return False  # A test's result.
    value = text[start:end]
    if found[0].startswith(("token", "auth")) and len(value) < TOKEN_LENGTH_MIN:
        return False
    if before.endswith(("com", "by", "sur")) and found[0].startswith("pass"):
        return False  # Another word, such as "compass".
    if _ORDINARY.fullmatch(value):
        return False
    return _looks_secret(value) or (is_variable and value[0].isalnum() and _has_digits(value))


def _has_digits(value: str) -> bool:
    return any(map(str.isdigit, value)) and not value.isdigit()


def _looks_secret(value: str) -> bool:
    """Whether a value could be a secret.

    Not a number, a path, a variable, or a name such as `self.expected_token2`.
    """
    if value.startswith(("$", "%", "./", "~/", "*", ":")) or "://" in value:
        return False
    if not any(map(str.isalpha, value)) or (value[0] == "/" and value.islower()):
        return False
    if _CODE.fullmatch(value):
        capitals = sum(map(str.isupper, value))  # Random letters have more than any camelCase.
        return value.isalpha() and len(value) >= 20 and capitals > 6
    return _has_digits(value) or any(symbol in value for symbol in "!@#$%^*+")
