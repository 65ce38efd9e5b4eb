"""Reading the frames of tracebacks, and the places in a compiler's messages, out of any text."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple
from urllib.parse import unquote

from sdd.documents.escape import printable

MAX_LINE_LENGTH = 2000
MAX_FRAMES = 3000

# Python and pytest print the innermost frame last, and the others first. A `mention` is a place
# in no stack, as in a warning, in a logger's prefix or in prose.
Style = Literal["python", "stack", "error", "mention"]


class Frame(NamedTuple):
    path: str  # As it was written, but with forward slashes.
    line: int  # 0 if it isn't known.
    function: str
    style: Style
    namespace: str = ""  # Java's package or C#'s namespace, where no folder is given.


Stack = list[Frame]  # The innermost first.

_PATH_CHARACTER = r"[\w./\\@+~%!$-]"
_FILE = (
    rf"(?<!{_PATH_CHARACTER})"
    rf"(?P<path>(?:[A-Za-z]:(?=[/\\]))?{_PATH_CHARACTER}{{1,400}}\.[A-Za-z]\w{{0,7}})"
)
_LINE = r"(?P<line>\d{1,7})(?!\d)"
# Where a runtime's own words say where a path starts and ends, it may have spaces.
_PYTHON = rf'File \\?"(?P<path>[^"]+?)\\?", line {_LINE}(?:,? in (?P<function>\w+))?'
_IPYTHON = rf"File {_FILE}:{_LINE}, in (?P<function>[\w.]*)"
_OLD_IPYTHON = rf"{_FILE} in (?P<function>[\w.]+)\("
_PYTEST = rf"{_FILE}(?<=\.py):{_LINE}:(?: in (?P<function>\S+)| [A-Z]\w+| ?)$"
_PYTEST_SUMMARY = rf"(?:FAILED|ERROR) {_FILE}::(?P<function>[\w:]+)"
_RUBY = rf"{_FILE}:{_LINE}:in [`'](?:[^`']* in )?(?P<function>[\w:#.]*)"
_JVM = (
    r"\bat (?:[\w.@-]*/){0,2}(?P<owner>[\w$.]+)\.(?P<function>[\w$<>-]+) ?"
    rf"\((?P<path>[\w$-]+\.(?:java|kts?|scala|groovy)):{_LINE}\)"
)
_DOTNET = (  # Its words depend on the system's language.
    r"\s(?P<function>[^\s(]+)\([^()]*\)\S* \w+ "
    rf"(?P<path>\S.{{0,400}}?\.(?:cs|vb|fs|razor|cshtml)):\w+ {_LINE}"
)
_DOTNET_WITHOUT_FILE = r"\bat (?P<owner>[A-Z][\w.`+]*)\.(?P<function>[\w<>`\[\],]+)\([^():/]*\)\s*$"
_NODE = rf"\bat (?P<function>[^()]{{0,200}}?) ?\((?P<path>\S.{{0,400}}?):{_LINE}:\d+\)"
_NODE_OR_RUST = rf"(?:\s\s|\t|^\s?)at (?:async )?(?P<path>\S.{{0,400}}?):{_LINE}(?::\d+)?[\s{{]*$"
_FIREFOX = rf"(?:^|\s)(?P<function>[\w.$<>/*]*)@(?P<path>\w+://\S+?):{_LINE}:\d+"
_VITEST = rf"❯ (?:(?P<function>\S+) )?{_FILE}:{_LINE}:\d+"
_RUST_PANIC = rf"panicked at (?:'.{{0,400}}', )?{_FILE}:{_LINE}"
_GO = rf"\s{_FILE}(?<=\.go):{_LINE}(?: \+0x[0-9a-f]+.*|\s*)$"
# PHP names the function that a line calls, and not the one that it is in.
_PHP = rf"(?:#\d+ |\bin (?=\S*[/\\]))(?P<path>(?:\w:)?[^:(]{{1,400}}\.php)(?:\(|:| on line ){_LINE}"
_NATIVE = rf"#\d+ +(?:0x\w+ in )?(?P<function>[\w:~]+).{{0,400}}? {_FILE}:{_LINE}"  # gdb and ASan.
_COMPILER = rf"{_FILE}(?::\[|\(|:){_LINE}(?:[,:]\d+|\)?: ?(?:fatal )?error)"
_MENTION = rf"{_FILE}(?::|\(|, line | on line ){_LINE}"
# The first that fits a line is taken.
_PATTERNS: tuple[tuple[Style, tuple[str, ...]], ...] = (
    ("python", (_PYTHON, _IPYTHON, _PYTEST)),
    ("stack", (_RUBY, _JVM, _DOTNET, _DOTNET_WITHOUT_FILE, _NODE, _NODE_OR_RUST, _FIREFOX)),
    ("stack", (_VITEST, _RUST_PANIC, _GO, _PHP, _NATIVE)),
    ("error", (_PYTEST_SUMMARY, _COMPILER)),
    ("mention", (_MENTION, _OLD_IPYTHON)),
)

_MAY_HOLD_FRAME = re.compile(r"[:(\[]\d|line \d|:\w+ \d|::|\)\s*$|\.py in ")
_OPENS_STACK = re.compile(
    r"most recent call (?P<end>first|last)|(?P<cause>Caused by: )|___ .* ___"
    r"|goroutine \d+ .*\[(?:running|(?P<idle>[a-zA-Z]))"
)
_GO_CALL = re.compile(r"\.(\w+)(?:\[\.\.\.\])?(?:\.func[\d.]+)?\([^()]*\)\s*$")
_RUST_CALL = re.compile(r"\d+: .*?::(\w+)(?:::\{\{closure\}\})*(?:::h[0-9a-f]{16})?\s*$")
_WARNING = re.compile(r"(?i)warning\b|\bwarn\b|\b(?:note|help):")
_ESCAPED_STACK = re.compile(r"\\n(?: {2}|\\t|#\d)")
_ESCAPES = {"n": "\n", "t": "\t", "r": ""}
_ADDRESS_START = re.compile(r"^(?:file:/*(?=/|[A-Za-z]:)|[\w-]+://[^/]*/(?:\(\w+\)/)?)")


def read_stacks(text: str) -> list[Stack]:
    """In the order of the text, but with a Java exception's causes before it."""
    gatherer = _Gatherer()
    previous = ""
    for line in lines_of(text):
        gatherer.take(line, frames_in(line, previous))
        previous = line
        if gatherer.count >= MAX_FRAMES:
            break
    return gatherer.stacks()


def lines_of(text: str) -> Iterator[str]:
    """A log in JSON has a whole traceback in one line, which is given as it was printed."""
    for line in printable(text).split("\n"):
        if _ESCAPED_STACK.search(line):
            line = re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), line)
        yield from line.split("\n")


def frames_in(line: str, previous: str = "") -> list[Frame]:
    """Those of the first kind that the line has. Go and Rust name the function a line above."""
    line = line[:MAX_LINE_LENGTH]
    if not _MAY_HOLD_FRAME.search(line):
        return []
    for style, pattern in _compiled_patterns():
        frames = [_frame_of(match, style) for match in pattern.finditer(line)]
        if not frames:
            continue
        above = previous[-MAX_LINE_LENGTH:]
        if style == "error" and _WARNING.search(above if "-->" in line else line):
            return [frame._replace(style="mention") for frame in frames]
        if style == "stack" and frames[0].path.endswith((".go", ".rs")):
            call = _GO_CALL.search(above) or _RUST_CALL.search(above)
            return [frame._replace(function=call[1] if call else "") for frame in frames]
        return frames
    return []


@cache
def _compiled_patterns() -> list[tuple[Style, re.Pattern[str]]]:
    """Most topics have no frame, and needn't wait for these."""
    return [(style, re.compile(pattern)) for style, patterns in _PATTERNS for pattern in patterns]


def _frame_of(match: re.Match[str], style: Style) -> Frame:
    found = match.groupdict(default="")
    path = _plain_path(found.get("path", ""))
    function = found.get("function", "")
    namespace = ""
    if owner := found.get("owner"):
        namespace, _, name = owner.rstrip(".").rpartition(".")
        path = path or re.split(r"[`+]", name)[0] + ".cs"
    return Frame(path, int(found.get("line") or 0), _plain_name(function), style, namespace)


def _plain_path(written: str) -> str:
    path = re.sub(r"[\\/]+", "/", _ADDRESS_START.sub("", written.strip()))
    if "://" in written:
        path = unquote(path).partition("?")[0]
    return path


def _plain_name(written: str) -> str:
    """`renew`, of `async Desk.renew [as x]`, `lambda$renew$0` and `Desk.<renew>d__3.MoveNext`."""
    if generated := re.search(r"lambda\$(\w+)|<(\w+)>\w__", written):
        return generated[1] or generated[2]
    name = re.split(r"[\s.:#]", re.sub(r" ?\[.*", "", written).strip())[-1]
    return name if re.fullmatch(r"[\w$]+", name) else ""


class _Gatherer:
    """Puts frames into stacks, line by line."""

    def __init__(self) -> None:
        self.count = 0
        self._stacks: list[Stack] = []
        self._unstacked: dict[Style, Stack] = {"error": [], "mention": []}
        self._open: Stack = []
        self._opening: dict[str, str | None] = {}  # What the line above the open stack said.
        self._chain_start = 0
        self._gap = 0

    def take(self, line: str, frames: list[Frame]) -> None:
        if opening := _OPENS_STACK.search(line[:MAX_LINE_LENGTH]):
            self._close()
            self._opening = opening.groupdict()
        self._gap += 1
        for frame in frames:
            self.count += 1
            if self._opening.get("idle") and frame.style == "stack":
                frame = frame._replace(style="mention")  # That goroutine only waited.
            if frame.style in self._unstacked:
                self._unstacked[frame.style].append(frame)
                continue
            if self._open and not self._continues(frame):
                self._close()
            self._open.append(frame)
            self._gap = 0

    def stacks(self) -> list[Stack]:
        self._close()
        return list(filter(None, [*self._stacks, *self._unstacked.values()]))

    def _continues(self, frame: Frame) -> bool:
        """Between Python's frames there is source, and between Go's and Rust's one line."""
        if frame.style != self._open[-1].style:
            return False
        widest_gap = 2 if frame.path.endswith((".go", ".rs", ".php")) else 1
        return frame.style == "python" or self._gap <= widest_gap

    def _close(self) -> None:
        if not self._open:
            return
        is_python = self._open[0].style == "python"
        if (self._opening.get("end") or ("last" if is_python else "first")) == "last":
            self._open.reverse()
        if not self._opening.get("cause"):
            self._chain_start = len(self._stacks)
        self._stacks.insert(self._chain_start, self._open)
        self._open = []
        self._opening = {}
