"""A setting means what its author meant, or is refused with its line."""

import pytest

from sdd.codebase.secret_names import is_secret
from sdd.codebase.view import matcher
from sdd.errors import SddError
from sdd.project.config import read_config

FILES = ["private/a.txt", "dumps/old/b.sql", "src/c.py", "src/private.py"]
BOTH = FILES[:2]


def excluded(value, files=FILES):
    """`value` starts on line 2."""
    return list(filter(matcher(read_config(f"sdd:\n  exclude: {value}").sdd.exclude), files))


def checks(*lines):
    """The first of the lines is line 4."""
    text = "sdd:\n  delivery:\n    checks:\n" + "".join(f"      {line}\n" for line in lines)
    return read_config(text).sdd.delivery.checks


def refused_line(read, *args):
    with pytest.raises(SddError) as refusal:
        read(*args)
    return refusal.value.line


@pytest.mark.parametrize(
    "value",
    [
        "private/,dumps/",
        "private/; dumps/",
        "['private/, dumps/']",
        "[./private/, .//dumps/.]",
        "|\n    # People\n    private/  # all of it\n    'dumps/'",
        ">-\n    private/\n    dumps/",
        "|\n    - private/\n    - dumps/",
        "\n    private/\n    dumps/",
        "\n    - private/\n      dumps/",
        "\n    - private/\n      - dumps/",
        "\n    -private/\n    -dumps/",
        "'private/\n    dumps/'",
        '"private/\\ndumps/"',
        "'[private/, dumps/]'",
        r"['private\', '.\dumps\**']",
        "'{private,dumps}/**'",
        "[“Private/”, '**.sql']",
        "['*.{txt,sql}']",
        "\n    - '*.*'\n    - !*.py",
        "\n    - '*.*'\n    - ! src/*",
        "&shared [!!str private/, /dumps]",
    ],
)
def test_a_pattern_works_as_people_write_it(value):
    assert excluded(value) == BOTH
    assert excluded(value.replace("\n", "\r\n") + "\r\n") == BOTH


def test_odd_names_can_be_excluded():
    names = [
        *("app/[id]/", "app/[my-id]/", "app/(auth)/", "{{name}}/", "a/+page", "a/$id", "#notes#"),
        *("My Documents/", "docs/Q1 report.pdf", "Smith, J.pdf", "v1.0 notes/", "c++/", "café/"),
    ]
    for name in names:
        path = name.replace("é", "e\u0301") + "x" * name.endswith("/")
        assert excluded(f"['{name}']", [path, *FILES]) == [path]
    assert excluded(r"config\.local", ["config/.local", "x"]) == ["config/.local"]
    assert excluded("['.*', '*.py[co]']", [".x", "a.pyc", "a.py"]) == [".x", "a.pyc"]


@pytest.mark.parametrize(
    "item",
    [
        *("../private/", "~/private", r"C:\work\private", "private/ dumps/", "a.txt b.txt"),
        *("^private/", r".*\.sql", "private/.*", "private|dumps", r'"dumps\new"', "'!'"),
        *("# private/", "[private/]", "path: private/", "'" + "{a,b}" * 20 + "'", "x" * 1001),
    ],
    ids=lambda item: item[:20],
)
def test_a_pattern_that_cannot_work_is_refused_with_its_line(item):
    assert refused_line(excluded, f"\n    - src/\n    - {item}") == 4


@pytest.mark.parametrize(
    ("lines", "meant"),
    [
        (["- ! grep -q TODO x"], ["! grep -q TODO x"]),
        (["- ! 'grep -q TODO x'"], ["! grep -q TODO x"]),
        (["- |", "  a", "  b"], ["a\nb"]),
        (["- pytest", "  -q", "  tests/a.py"], ["pytest -q tests/a.py"]),
        (["- pytest \\", "  -q"], ["pytest -q"]),
        (["- ruff check", "  src tests"], ["ruff check src tests"]),
        (["- mvn -B", "    clean verify"], ["mvn -B clean verify"]),
        (["make &&", "make test"], ["make && make test"]),
        (["- >-", "  # Quietly", "  pytest # all", "    -q"], ["pytest -q"]),
        (["- 'pytest", "  -q'"], ["pytest -q"]),
        (['- python -c "import a;', '  print(a)"'], ['python -c "import a; print(a)"']),
        (["- grep 'a, git b' x # it's fine"], ["grep 'a, git b' x"]),
        (["- cd web", "- export CI=1", "- npm test"], ["cd web; export CI=1; npm test"]),
        (["- cd web&&make", "- . ./test.sh", "- make"], ["cd web&&make", ". ./test.sh", "make"]),
    ],
)
def test_a_command_is_read_as_it_was_typed(lines, meant):
    assert list(checks(*lines)) == meant


@pytest.mark.parametrize(
    ("lines", "line"),
    [
        (["sh lint.sh", "sh test.sh"], 5),
        (["lint", "verify"], 5),
        (["- sh lint.sh", "  ./test.sh"], 5),
        (["- ruff check", "    pytest"], 5),
        (["- lint", "  - verify"], 5),
        (["- >", "  lint --all", "  verify"], 6),
        (["['sh lint.sh", "sh test.sh']"], 5),
        (["[sh lint.sh", "sh test.sh]"], 5),
        (["sh lint.sh --all, sh test.sh"], 4),
        (["- a", "- !grep -q TODO x"], 5),
        (["- a", '- grep "a #b" x'], 5),
        (["- a", "- # pytest"], 5),
        (["- a", "- '# pytest'"], 5),
        (["- a", "- [ -f x ]"], 5),
        (["- a", "- run: pytest"], 5),
        (["- a", '- "! grep \\bTODO x"'], 5),
        (["-pytest"], 4),
    ],
)
def test_an_ambiguous_command_is_refused_with_its_line(lines, line):
    assert refused_line(checks, *lines) == line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("rules:\n  proposal:\n    - Name the staff\n  sdd:\n    exclude: [private/]", 4),
        ("rules:\n  exclude: [private/]", 2),
        ("rules:\n  delivery:\n    checks: [lint]", 2),
        ("context: |\n  A library.\n  sdd:\n    exclude: [private/]", 3),
        ("context: >\n  A library.\n  exclude:\n    - private", 3),
        ("context:\n  stack: Python\n  sensitive: auth/", 3),
        ("other:\n  a: b\n  SDD: {exclude: private}", 3),
        ("ssd:\n  exclude: [private/]", 1),
        ("sdd:\nchecks: [make]", 2),
        ("Sensitive: [auth/]", 1),
        ("sdd.delivery.setup: [make]", 1),
        ("sdd:\n  delivery: {}\nmode: team", 3),
        ("sdd:\n  checks: [make]", 2),
        ("sdd:\n  delivery:\n    exclude: [private/]", 3),
        ("sdd:\n  exclude: |\n    private/\n    delivery:", 4),
        ('sdd:\n  "": a\n  exlcude: [private/]', 2),
        ("sdd:\n  '-': a", 2),
    ],
)
def test_a_misplaced_setting_is_refused_with_its_line(text, line):
    assert refused_line(read_config, text) == line


def test_other_tools_and_sentences_may_use_the_same_words():
    text = (
        "model: theirs\nstore: shared\nlinter: {exclude: [build/], checks: [make]}\n"
        "context: |\n  sdd: our workflow\n  checks: pytest\n  exclude: anything that is old.\n"
        "  ```\n  sdd:\n    exclude: [x]\n  ```\n"
        "rules:\n  setup: [Say what to install]\n  specs:\n    - Exclude: vendor/\n"
        "x-ours: &ours\n  delivery: {checks: [make]}\nSDD: *ours\n"
    )
    assert read_config(text).sdd.delivery.checks == ("make",)


def test_backups_and_variants_of_secret_files_are_secret():
    names = """
        prod.tfvars.json secrets.prod.yaml prod.secrets.yml app_secrets.json aws-credentials.json
        secrets.yaml.bak secrets.yml~ .secrets.yaml.swp #secrets.toml# secrets.ini secrets-eu.yaml
        credentials credentials.yml.enc credentials.json.2026-01-31 server.key.old server.pem.txt
        server.key-backup server.key.alice .env~ .env.bak .envrc.local prod.env.local env.production
        .npmrc.bak .netrc~ .pgpass_old deploy_id_rsa ssh_host_rsa_key terraform.tfstate.1.backup
        .ssh.bak/config .aws-old/config .docker/config.json gcp-service-account.json
    """
    copies = ["secrets (1).yaml", "Copy of credentials.json", ".env copy"]
    assert [name for name in [*names.split(), *copies] if not is_secret(f"a/{name}")] == []


def test_source_with_such_a_name_is_not():
    names = """
        secrets.py secrets.py.bak keyboard.ts .env.example credentials.go api.key.ts vite.env.d.ts
        secrets.example.yaml terraform.tfvars.example secret-scanning.yml secrets.md env.py env
        secretary.json keys.json environment.yml .github/x.yml .gitignore secrets/README.md
        activity_credentials.xml secrets.tf env.test.ts monkey.txt .keep
    """
    assert [name for name in names.split() if is_secret(name)] == []
