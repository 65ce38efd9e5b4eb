"""Which files a model may see, and their text. Every read of code goes through here."""

import os
import posixpath
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path

from sdd import git
from sdd.errors import SddError
from sdd.wording import did_you_mean

MAX_FILES = 500_000
MAX_FILE_BYTES = 10_000_000

_SECRET_NAME = re.compile(
    r"\.env(?![-._](?:example|sample|template|dist)$)(?:[-._].*|rc)?|id_(?:rsa|dsa|ecdsa|ed25519).*"
    r"|[._]netrc|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg)"
    r"|(?:credentials|\.?secrets?|client_secret.*|service[-_]?account.*)\.(?:json|ya?ml|toml)"
    r"|.*\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfstate\.backup|tfvars)",
    re.IGNORECASE,
)
_SECRET_FOLDER = re.compile(r"/\.(?:git|ssh|aws|gnupg|kube)(?:/|$)", re.IGNORECASE)
_LIST = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")


class Codebase:
    """Tracked files and unignored untracked ones, less secrets, links and `exclude`."""

    def __init__(self, root: Path, exclude: Sequence[str] = ()) -> None:
        self.root = root.resolve()
        self.top = git.top_level(self.root)
        self.exclude = tuple(exclude)
        self._known: dict[str, os.stat_result] | None = None

    def files(self) -> dict[str, os.stat_result]:
        """The visible files as they are now, by POSIX path from the root."""

        # One look at each folder, where resolving its whole path would take one at every level.
        @cache
        def direct(folder: str) -> bool:
            if not folder:
                return True
            status = os.lstat(base + folder)
            junction = getattr(status, "st_reparse_tag", 0) and not self._is_direct(folder)
            parent = folder.rpartition("/")[0]
            return stat.S_ISDIR(status.st_mode) and not junction and direct(parent)

        base, files = f"{self.root}/", {}
        for path, status in self._statuses(self._listed(), base):
            folder = path.rpartition("/")[0]
            if stat.S_ISREG(status.st_mode) and direct(folder) and not self.hidden(path):
                files[path] = status
        self._known = files
        return files

    def hidden(self, path: str) -> bool:
        """Whether a path, existing or not, is a well-known secret or is excluded."""
        if _SECRET_NAME.fullmatch(path.rpartition("/")[2]) or _SECRET_FOLDER.search(f"/{path}"):
            return True
        return bool(self.exclude) and self._excluded(path)

    def relative(self, path: str) -> str:
        """A path as a model or a person wrote it, from the root; "" is the root itself."""
        written = posixpath.normpath(path.strip().replace("\\", "/") or ".")
        inside = f"{written}/".removeprefix(f"{self.root.as_posix()}/").rstrip("/")
        if written == "/" or re.match(r"/|\.\.(?:/|$)|[A-Za-z]:/|~/", inside) or "\0" in inside:
            fix = "Give a path from the project's root, such as src/main.py."
            raise SddError("outside-root", f"{path} is outside the project.", fix)
        return "" if inside == "." else inside

    def find(self, path: str) -> str:
        """The visible file that a path names, following a link that stays among visible files."""
        path = self.relative(path)
        real = Path(os.path.realpath(self.root / path))
        target = real.relative_to(self.root).as_posix() if real.is_relative_to(self.root) else ""
        if not self.hidden(path) and (target in (self._known or ()) or target in self.files()):
            return target
        name = posixpath.basename(path)
        twins = [known for known in self._known or () if posixpath.basename(known) == name][:5]
        near = [known for known in self._known or () if known.startswith(path.rpartition("/")[0])]
        hint = f"Did you mean {' or '.join(twins)}? " if twins else did_you_mean(path, near[:500])
        raise SddError(
            "no-such-file",
            f"{path or '.'} is not a file that sdd may show: it is absent, ignored or excluded.",
            f"{hint}`list` shows what there is.",
        )

    def lines(self, path: str) -> list[str]:
        """A visible file's lines, without their ends."""
        file = self.root / self.find(path)
        try:
            with file.open("rb") as stream:
                data = stream.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            message = f"{path} can't be read: {error.strerror}."
            raise SddError("no-such-file", message, "Go on without it.") from None
        if len(data) > MAX_FILE_BYTES or b"\0" in data[:8000]:
            message = f"{path} is binary, or larger than {MAX_FILE_BYTES // 10**6} MB."
            raise SddError("not-text", message, "Go on without it.")
        text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        return text.removesuffix("\n").split("\n") if text else []

    @contextmanager
    def scratch_git(self) -> Iterator[dict[str, str]]:
        """The environment of a throwaway repository laid over the root, writing nothing in it."""
        import tempfile

        with tempfile.TemporaryDirectory(prefix="sdd-") as folder:
            git.git(
                Path(folder), "init", "--quiet", "--bare", "--template=", "--object-format=sha1"
            )
            yield {"GIT_DIR": folder, "GIT_WORK_TREE": str(self.root)}

    def _listed(self) -> list[str]:
        if self.top:
            paths = git.git(self.root, *_LIST).split("\0")[:-1]
        else:
            with self.scratch_git() as env:
                paths = git.git(self.root, *_LIST, env=env).split("\0")[:-1]
        if len(paths) > MAX_FILES:
            raise SddError(
                "too-many-files",
                f"{self.root} holds more than {MAX_FILES:,} files.",
                "Ignore generated folders in .gitignore, or run `sdd init` in one package.",
            )
        return paths

    def _statuses(self, paths: list[str], base: str) -> Iterator[tuple[str, os.stat_result]]:
        for path in paths:
            try:
                status = os.lstat(base + path)
            except OSError:
                continue
            # Git lists a submodule, or a repository inside this one, as a single folder.
            if stat.S_ISDIR(status.st_mode) and os.path.exists(f"{base}{path}/.git"):
                if self._is_direct(folder := path.rstrip("/")):
                    inner = git.attempt(self.root / folder, *_LIST).stdout.split("\0")[:-1]
                    inside = [f"{folder}/{name}" for name in inner if name != "./"]
                    yield from self._statuses(inside, base)
            else:
                yield path, status

    def _is_direct(self, folder: str) -> bool:
        return Path(os.path.realpath(self.root / folder)) == self.root / folder

    @cached_property
    def _excluded(self) -> Callable[[str], bool]:
        return matcher(self.exclude)


def matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """A test of paths against patterns written as in .gitignore, whatever the letter case."""
    import pathspec

    try:
        spec = pathspec.GitIgnoreSpec.from_lines(pattern.lower() for pattern in patterns)
    except (ValueError, re.error) as error:
        fix = "Write it as you would in .gitignore, in openspec/config.yaml."
        raise SddError("config-invalid", f"A path pattern is not valid: {error}.", fix) from None
    return lambda path: spec.match_file(path.lower())
