"""Which file each frame is in. Its path may be another machine's, or a dependency's."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, zip_longest
from typing import NamedTuple

from sdd.codebase.frames import Frame, Stack
from sdd.codebase.view import Codebase
from sdd.documents.span import Span
from sdd.errors import SddError

MAX_PATH_LENGTH = 500
MAX_NAMESAKES_OPENED = 20
LINES_ABOVE = 10
LINES_BELOW = 5

_VERSION = r"(?P<version>v?\d+\.\d[^/]*)"
# These tell Go's own `src` from a workspace's, as in `/go/src/app/main.go`.
_GO_LIBRARY = """
    archive bufio bytes compress container context crypto database encoding errors flag fmt go hash
    html image internal io iter log maps math mime net os path reflect regexp runtime slices sort
    strconv strings sync syscall testing text time unicode
"""
_INSTALLED = (
    r"(?:site|dist)-packages/(?:[^/]+\.egg/)?(?P<inner>.+)",
    r"node_modules/(?P<package>(?:@[^/]+/)?[^/]+)/(?P<inner>.+)",
    rf"pkg/mod/(?!golang.org/toolchain@)(?P<package>[^@]+)@{_VERSION}/(?P<inner>.+)",
    rf"registry/src/[^/]+/(?P<package>[^/]+?)-{_VERSION}/(?P<inner>.+)",
    r"(?:rustc/[0-9a-f]+|rustlib/src/rust)/library/(?P<package>[^/]+)/(?P<inner>.+)",
    r"bundler/gems/(?P<package>[^/]+)-[0-9a-f]{12}/(?P<inner>.+)",
    rf"gems/(?P<package>[^/]+?)-{_VERSION}/(?P<inner>.+)",
    r"(?:lib(?:64)?/(?:python|pypy)\d\.\d+t?|(?i:python|conda)[^/]*/Lib)/(?P<inner>.+\.py)",
    r"lib/ruby/[\d.]+/(?P<inner>.+\.rb)",
    rf"(?:go|libexec|toolchain@[^/]*|go[/-]?\d[\d.]*(?:/\w+)?)/src/"
    rf"(?P<inner>(?:{'|'.join(_GO_LIBRARY.split())})/.+\.go)",
    r"vendor/(?P<package>[^/]+/[^/]+)/(?P<inner>.+\.php)",
    r"vendor/(?P<inner>.+\.(?:go|rs))",
    rf"^(?P<package>\w+\.[^@]+)@{_VERSION}/(?P<inner>.+\.go)",  # As `go build -trimpath` has it.
)
_BUILT_IN = re.compile(r"node:|internal/.*\.js$|<")
_COMPILED_FROM = {".js": (".ts", ".tsx", ".jsx"), ".mjs": (".mts",), ".cjs": (".cts",)}
_MANIFESTS = ("package.json", "go.mod", "Cargo.toml", "composer.json")


class Installed(NamedTuple):
    """A file of a package, as a frame's path tells it."""

    package: str  # Empty if `inner` starts with it.
    inner: str
    version: str

    @property
    def path(self) -> str:
        return posixpath.join(self.package, self.inner)


class Place(NamedTuple):
    frame: Frame
    paths: tuple[str, ...]  # The project's files that it may mean. Seldom more than one.
    installed: Installed | None  # Only for a frame that is in none of them.

    @property
    def is_sure(self) -> bool:
        """Whether a failure really came through one known file of the project."""
        return len(self.paths) == 1 and self.frame.style != "mention"


class FramePlacer:
    def __init__(self, codebase: Codebase, files: Collection[str]) -> None:
        self._codebase = codebase
        self._files = files
        self._texts: dict[str, str] = {}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in files:
            self._by_name[posixpath.basename(path)].append(path)

    def places(self, stacks: list[Stack]) -> list[Place]:
        """Each stack as far as its first frame of ours, then each as far as its next, and so on."""
        turns = []
        mentions = []
        for stack in dict.fromkeys(map(tuple, stacks)):
            placed = [self._place(frame) for frame in dict.fromkeys(stack)]
            if stack[0].style == "mention":
                mentions += [place for place in placed if place.paths]
            else:
                turns.append(list(_up_to_each_of_ours(placed)))
        ordered = chain.from_iterable(chain.from_iterable(zip_longest(*turns, fillvalue=[])))
        distinct: dict[object, Place] = {}
        for place in chain(ordered, mentions):
            if place.paths or place.installed:
                distinct.setdefault((place.paths, place.installed, place.frame.line), place)
        with_line = {place.paths for place in distinct.values() if place.frame.line}
        return [
            each for each in distinct.values() if each.frame.line or each.paths not in with_line
        ]

    def _place(self, frame: Frame) -> Place:
        if _BUILT_IN.match(frame.path) or len(frame.path) > MAX_PATH_LENGTH:
            return Place(frame, (), None)
        installed = _installed(frame.path)
        if not installed:
            return Place(frame, tuple(self._meant_by(frame)), None)
        if own := self._own_copy(frame, installed):
            return Place(frame, (own,), None)
        return Place(frame, (), installed)

    def _meant_by(self, frame: Frame) -> list[str]:
        stem, suffix = posixpath.splitext(frame.path)
        for each in (suffix, *_COMPILED_FROM.get(suffix, ())):
            if paths := self._most_alike(frame._replace(path=stem + each)):
                return paths
        return []

    def _most_alike(self, frame: Frame) -> list[str]:
        """Those that share the longest ending with it. A name alone needs more to go by."""
        parts = [part for part in frame.path.split("/") if part not in ("", ".", "..")]
        namesakes = self._by_name.get(posixpath.basename(frame.path), [])
        if frame.namespace:
            declared = rf"\b(?:package|namespace)\s+{re.escape(frame.namespace)}\b(?!\.)"
            in_folder = f"/{frame.namespace.replace('.', '/')}/{frame.path}"
            by_folder = [path for path in namesakes if f"/{path}".endswith(in_folder)]
            return by_folder or self._having(declared, namesakes)

        shared = {path: _shared_parts(path, parts) for path in namesakes}
        longest = max(shared.values(), default=0)
        best = [path for path in namesakes if shared[path] == longest]
        whole = [path for path in best if path.count("/") + 1 == longest]
        if whole and longest == len(parts):
            return whole
        if not frame.function:
            is_plain_enough = longest > 1 or len(parts) <= 2
            return whole or (best if is_plain_enough else [])
        with_function = self._having(rf"(?<![\w$]){re.escape(frame.function)}(?![\w$])", best)
        if not with_function and (longest > 1 or len(parts) == 1):
            return whole or best  # The function may have been renamed since.
        return [path for path in with_function if path in whole] or with_function

    def _own_copy(self, frame: Frame, installed: Installed) -> str:
        """The project may itself be the package, as when a user of a library reports a failure."""
        for path in self._by_name.get(posixpath.basename(installed.inner), []):
            if "vendor/" in path and frame.path.endswith(path):
                return path
            if not f"/{path}".endswith(f"/{installed.inner}") or _installed(path):
                continue  # An environment that git doesn't ignore is still not the project.
            folder = path.removesuffix(installed.inner)
            if installed.package and self._declares(folder, installed.package):
                return path
            is_importable = "/" in installed.inner or folder in ("", "src/")
            if (
                not installed.package
                and is_importable
                and f"{folder}__init__.py" not in self._files
            ):
                return path
        return ""

    def _declares(self, folder: str, package: str) -> bool:
        if f"{folder}{package}.gemspec" in self._files:
            return True
        naming = rf"""(?m)(?:\bname"?\s*[:=]\s*"|^module\s+){re.escape(package)}(?:"|\s)"""
        return bool(self._having(naming, [folder + name for name in _MANIFESTS]))

    def _having(self, pattern: str, paths: list[str]) -> list[str]:
        return [
            path for path in paths[:MAX_NAMESAKES_OPENED] if re.search(pattern, self._text(path))
        ]

    def _text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = ""
            with suppress(SddError):
                if path in self._files:
                    self._texts[path] = "\n".join(self._codebase.lines(path))
        return self._texts[path]


def span_of(frame: Frame, path: str, lines: list[str]) -> Span | None:
    """The lines around a frame. If it is from another version of the file, its function's."""
    from sdd.codebase.syntax.outlined import OutlinedFile

    file = OutlinedFile.of_lines(path, lines)
    named = [each.span for each in file.find_all(frame.function)] if frame.function else []
    is_outdated = not any(span.start <= frame.line <= span.end for span in named)
    if path.endswith(".rb"):  # Ruby gives a built-in method the line that called it.
        is_outdated = frame.line > len(lines)
    if named and is_outdated:
        start, end = min(named, key=lambda span: abs(span.start - frame.line))
        return Span(start, min(end, start + LINES_ABOVE + LINES_BELOW))
    if not 0 < frame.line <= len(lines):
        return None
    holder = file.holding(frame.line)
    start, end = holder.span if holder else (1, len(lines))
    return Span(max(start, frame.line - LINES_ABOVE), min(end, frame.line + LINES_BELOW))


def _installed(path: str) -> Installed | None:
    for pattern in _INSTALLED:
        if match := re.fullmatch(rf"(?:.*/)?{pattern}", path):  # The last such folder counts.
            found = match.groupdict(default="")
            # Go writes a capital in a module's name as `!` and the small letter.
            package = re.sub("!(.)", lambda small: small[1].upper(), found.get("package", ""))
            return Installed(package, found["inner"], found.get("version", ""))
    return None


def _shared_parts(path: str, parts: list[str]) -> int:
    count = 0
    for own, written in zip(reversed(path.split("/")), reversed(parts), strict=False):
        if own.casefold() != written.casefold():
            break
        count += 1
    return count


def _up_to_each_of_ours(places: list[Place]) -> Iterator[list[Place]]:
    run = []
    for place in places:
        run.append(place)
        if place.paths:
            yield run
            run = []
    yield run
