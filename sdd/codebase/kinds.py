"""What a file is for. Code is ranked apart from tests and docs, which repeat its words."""

import re

from sdd.documents.pins import is_dependency

_SKIPPED_PATH = re.compile(
    # Specs and changes, which are matched separately, and installed packages.
    r"(?:^|/)(?:openspec/(?:changes|specs)|node_modules)/|^openspec/"
    # Lock files, and whatever else is built or is not text.
    r"|(?:^|/)(?:package-lock\.json|pnpm-lock\.yaml|go\.sum)$"
    r"|\.(?:min\.js|min\.css|map|lock|snap|svg|po|mo|png|jpe?g|gif|ico|pdf|zip|gz|woff2?|ttf)$"
)
_SETUP_PATH = re.compile(
    # The commands, the sub-agents and the workflow.
    r"(?:^|/)\.[\w-]+/(?:skills|commands|agents)/sdd-|^\.github/workflows/sdd(?:-[^/]*)?\.yml$"
    # The editors' settings, in which the server is registered.
    r"|(?:^|/)(?:\.mcp|\.?crush|opencode|kilo)\.jsonc?$"
    r"|(?:^|/)\.(?:codex|cursor|gemini|kimi-code|pi|qwen|vibe)/(?:mcp|settings|config)\.\w+$"
)
_TEST_PATH = re.compile(
    # Folders at any depth: tests/, fixtures/, api-tests/, LoanTests/.
    r"(?:^|/)(?:tests|__tests?__|__mocks__|test_?data|fixtures|e2e|[\w.-]+[-_.]tests?)/|Tests?/"
    # Folders at the top. Markdown in spec/ is a specification.
    r"|^(?:test|testing)/|^spec/(?!.*\.md$)"
    # Python names its tests, so its other modules in a nested `test` are a library for testing.
    r"|/test/(?![^/]*\.py$)"
    # Files: test_loans.py, conftest.py, loans_test.go, loans.spec.ts, LoanTest.java.
    r"|(?:^|/)(?:test_[^/]*|conftest|tests)\.\w+$"
    r"|(?:[-_.]tests?|[_.]spec|[a-z]Tests?)\.\w+$"
    r"|\.feature$|\.test-d\.ts$"
    # At the top only, since commands/test.js is a command.
    r"|^test(?:-[^/]*)?\.\w+$"
)
_DOC_PATH = re.compile(
    r"\.(?:mdx?|markdown|rst|adoc|rdoc|org|tex|(?<!CMakeLists\.)(?<!requirements\.)txt)$"
    r"|(?:^|/)(?:README|CHANGE(?:S|LOG)|LICEN[SC]E|COPYING|AUTHORS|NEWS|NOTICE)[^/.]*$"
)
_PERIPHERAL_PATH = re.compile(
    # Folders of examples, of other people's code and of output, and hidden ones.
    r"(?:^|/)(?:docs?|examples?|samples?|demos?|tutorials?|bench(?:es|marks?)?|"
    r"vendor(?:ed)?|deps|extern(?:als?)?|third[-_]?party|dist|generated|\.\w+)/"
    # Generated files: loans.pb.go, loans_pb2.py.
    r"|\.(?:pb|gen|generated)\.\w+$|_pb2\."
)
_DATA_PATH = re.compile(
    r"(?:^|/)\.?[^/.]*$"  # No suffix: Makefile, .gitignore.
    r"|\.(?:json|ya?ml|toml|ini|cfg|conf|xml|[ct]sv|dat|ipynb)$"
)
_FIXTURE_PATH = re.compile(r"(?:^|/)(?:fixtures|test_?data|tests?/data|__snapshots__)/")
_JVM_PACKAGES = re.compile(r"/(?:java|kotlin|scala)/.*/")  # com/example/ holds no examples.
_GENERATED_NOTICE = re.compile(
    r"(?i)@generated|do not edit|auto-?generated|automatically generated"
)
_TEST_AFFIX_OR_SEPARATOR = re.compile(r"^tests?_?|[_-]?(?:tests?|spec)$|[_-]")

SOURCE = 0  # The first two places among hits.
TESTS = 1
_HEADER_CHARACTERS = 600
_MINIFIED_CHARACTERS = 5000
_MINIFIED_LINE_LENGTH = 300
_NAMED_BY_FOLDER = ("__init__", "index", "mod")


def kind_of(path: str) -> str:
    """`code`, `tests` or `docs`; "" for what nobody wants ranked, such as a lock file."""
    if _SKIPPED_PATH.search(path):
        return ""
    if _TEST_PATH.search(path):
        return "tests"
    if _DOC_PATH.search(path):
        return "docs"
    return "code"


def is_setup(path: str) -> bool:
    """Whether `sdd init` writes it. Such a file is about sdd, and not about the project."""
    return bool(_SETUP_PATH.search(path))


def is_peripheral(path: str, text: str) -> bool:
    """Configuration, examples, vendored and generated code: seldom where a change is made."""
    if _PERIPHERAL_PATH.search(path) or _DATA_PATH.search(path):
        return True
    return bool(_GENERATED_NOTICE.search(text, endpos=_HEADER_CHARACTERS))


def is_fixture(path: str) -> bool:
    """Whether a file among the tests is data for them."""
    return bool(_FIXTURE_PATH.search(path) or _DATA_PATH.search(path))


def place_of(path: str) -> int:
    """Where it comes among hits: source, tests, examples and configuration, docs, the rest."""
    if is_dependency(path):  # What a package ships as built is all the source that it has.
        path = path.partition("/")[2].replace("dist/", "") or path
    kind = kind_of(path)
    if kind == "code" and not is_peripheral(_JVM_PACKAGES.sub("/", path), ""):
        return SOURCE
    return {"tests": TESTS, "code": 2, "docs": 3}.get(kind, 4)


def is_minified(text: str) -> bool:
    """Whether it is far longer than its number of lines would explain."""
    return len(text) > _MINIFIED_CHARACTERS + _MINIFIED_LINE_LENGTH * text.count("\n")


def module_name(path: str) -> str:
    """The name by which other files know this one: `loans` for loans.py and loans/index.ts."""
    folder, _, file_name = path.rpartition("/")
    name = file_name.partition(".")[0]
    if folder and name in _NAMED_BY_FOLDER:
        return folder.rpartition("/")[2]
    return name


def subject(path: str) -> str:
    """What a file and its test share: `duedate` for due_date.py and DueDateTest.java."""
    name = _TEST_AFFIX_OR_SEPARATOR.sub("", module_name(path).lower())
    if name:
        return name
    # A file such as loans/tests.py is named after its folder.
    folder = path.rpartition("/")[0]
    return folder.rpartition("/")[2].lower()
