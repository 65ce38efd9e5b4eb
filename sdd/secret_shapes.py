"""Where a text holds something that looks like a secret, whoever's it is.

Each pattern starts at a fixed word and never rescans an unbounded stretch, so the time is linear.
"""

import re
from collections.abc import Iterator

TextSpan = tuple[int, int]

# What stands where a secret would, in examples, in development set-ups and in code.
_COMMON = """
    true false yes no on off none null nil undefined empty enabled disabled required optional
    str string bytes int bool any missing invalid expired incorrect unknown failed passed redacted
    password passwd pass secret token key api access admin administrator root user guest default
    postgres postgresql mysql mariadb mongo mongodb redis rabbitmq minio minioadmin keycloak elastic
    test testing dev development local localhost production staging ci for only my your here super
    example sample dummy fake mock placeholder changeme change me insecure not set a real
"""
COMMON_WORDS = frozenset(_COMMON.split())
_MIN_LOOSE_LENGTH = 6

_TOKEN = re.compile(
    r"(?<![A-Za-z0-9])(?:"
    r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|gl(?:pat|rt|dt|ptt)-[\w-]{20,}"
    r"|sk-(?:ant|proj|or|svcacct|admin)-[\w-]{16,}|sk-[A-Za-z0-9]{20,}"
    r"|[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{20,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}"
    r"|(?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,}|SG\.[\w-]{16,64}\.[\w-]{16,}"
    r"|(?:npm|hf|gsk|dop_v1|shpat)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{20,}|dckr_pat_[\w-]{20,}"
    r"|hvs\.[\w-]{24,}|AGE-SECRET-KEY-1[A-Z0-9]{20,}"
    r"|(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"  # A JSON Web Token.
    r")"
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:"
    r"(?:[^-]++|-(?!----))*+-----END [A-Z0-9 ]{0,30}-----"
    r"|(?:(?:\s|\\[rn])++[A-Za-z0-9+/=]{16,}+)++"  # Its end was cut off.
    r")"
)
# A line from the middle of a key, for output that is scrubbed as it comes.
_KEY_LINE = re.compile(
    r"^(?=.{0,69}[A-Z])(?=.{0,69}[a-z])(?=.{0,69}\d)[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?(?=\r?$)",
    re.MULTILINE,
)
_URL_CREDENTIALS = re.compile(
    r"://(?P<secret>"
    r"[^\s/:\"'<>\[]*+:[^\s/\"<>]+"  # A user and a password, which may hold an @.
    r"|[^\s/:\"'<>\[]*+:(?!\d+[/?#])[^\s@\"<>]{1,200}+"  # One that holds a slash.
    r"|[\w%-]{20,}+"  # A token in the user's place.
    r")@"
)
_WEBHOOK = re.compile(
    r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]+)"
)
_CURL_USER = re.compile(r" (?:-u|--user)[ =][\"']?[^\s:]++:(?!\d+\s|[$/])(?P<secret>[^\s\"']{6,})")
_HEADER = re.compile(
    r"authorization[\\\"'\]]*+ *+[:=][ \\\"'\[]*+(?:"
    r"(?:bearer|basic|token|negotiate|ntlm|apikey) +(?P<secret>[^\s\\\"']+)"
    r"|(?P<fields>(?:digest|oauth|aws4-[\w-]{1,20}) +\w+=.*)"
    r"|(?P<bare>(?=[a-z_-]{0,40}\d)[\w+/=.~-]{8,})"
    r")"
    r"|bearer +(?P<alone>(?=[a-z_.-]{0,40}\d)[\w+/=.~-]{16,})"
    r"|cookie: *+(?P<cookies>[\w.-]++=[^\n\"']+)",
    re.IGNORECASE,
)
_ASSIGNMENT = re.compile(
    r"(?:(?P<password>pass(?:word|wd|phrase)|[_.-]pass|[_;]pwd)|secret|token|_auth|[?&]sig(?:nature)?"
    r"|(?:api|access|secret|private|account|signing|encryption|master)[_-]?key(?:_base)?)"
    r"(?P<sign>=(?![=>\s])|[\\\"'\]]*+[ \t]*+(?:=>|:=|=(?!=)|:(?!:))[ \t]*+)"
    r"(?:b?(?P<quote>\\?[\"'])(?![\s,)])(?P<quoted>(?:(?!(?P=quote))\\?.)*+)"
    r"|(?![\w.-]{1,40}=[\"'][\w\[])(?P<bare>[^\s\"'`]++))",
    re.IGNORECASE,
)
_FLAG = re.compile(r"--(?:password|token|secret|api-key) +(?P<secret>(?=[A-Za-z]*+\d)[^\s\"']{6,})")
_NEXT_FIELD = re.compile(r"[&;,][\w -]{1,40}=")
_STAND_IN = re.compile(
    r"\W*|\d{1,4}|%s|\$[{(]?\w+[})]?|\{\{.*|<.*>"
    r"|[\w.]+[(\[](?:.*[)\]])?|(?:self|this)\.\w+"  # Code.
)
_EXPRESSION = re.compile(r"[a-z_]\w*\.[a-z_]|[a-z_]+[(\[]")
_WORDS = re.compile(r"[A-Za-z_.-]+|~?\.{0,2}/[\w./-]+")
_LINE_END = re.compile(r"[ \t\r]*+(?:\n|\Z)")


def secret_spans(text: str) -> Iterator[TextSpan]:
    """In no order, and they may overlap."""
    for pattern in (_TOKEN, _PRIVATE_KEY, _KEY_LINE):
        for match in pattern.finditer(text):
            yield match.span()
    for pattern in (_URL_CREDENTIALS, _WEBHOOK, _CURL_USER, _FLAG, _HEADER):
        for match in pattern.finditer(text):
            yield match.span(match.lastgroup or 0)
    yield from assigned_spans(text)


def assigned_spans(text: str) -> Iterator[TextSpan]:
    """The values in `password=...`, `"token": "..."` and the like."""
    for match in _ASSIGNMENT.finditer(text):
        if match["quote"]:
            if not _stands_in(match["quoted"]):
                yield match.span("quoted")
            continue
        value = _bare_value(match["bare"])
        if _stands_in(value):
            continue
        if match["sign"] == "=" or _is_more_than_prose(match, value):
            yield match.start("bare"), match.start("bare") + len(value)


def _bare_value(word: str) -> str:
    """Up to a query's or a connection string's next field, unless that may be a secret too."""
    next_field = _NEXT_FIELD.search(word)
    if next_field and not _ASSIGNMENT.search(word):
        word = word[: next_field.start()]
    if "(" in word:
        return word.rstrip(",;.:")
    return word.rstrip(",;.:)}")


def _stands_in(value: str) -> bool:
    """Whether it is a blank, a variable or an everyday word, in a secret's place."""
    words = value.casefold().split("_")
    return COMMON_WORDS.issuperset(words) or bool(_STAND_IN.fullmatch(value))


def _is_more_than_prose(match: re.Match[str], value: str) -> bool:
    """Sentences and code also have `token: word` and `token = name`."""
    if len(value) < _MIN_LOOSE_LENGTH:
        return False
    if match["sign"] == " = " and _EXPRESSION.match(value):
        return False
    if not _WORDS.fullmatch(value):
        return True
    ends_line = _LINE_END.match(match.string, match.end())
    return bool(match["password"] and ends_line)
