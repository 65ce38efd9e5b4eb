"""A configured command fails when its author would say that it had, and only then."""

import os
import shutil
import subprocess

import pytest

from sdd.delivery.shell.cmd_line import cmd_line
from sdd.delivery.shell.shell_text import missing_programs, runnable

posix_only = pytest.mark.skipif(os.name == "nt", reason="runs a POSIX shell")
SHELLS = list(filter(shutil.which, ("sh", "bash")))
BAD = "sh -c 'echo out; exit 3'"

FAILING = [
    "false\ntrue",
    "false; true",
    "true\nfalse # it's so\n\n# The end.\nexit 0",
    "false && true\ntrue",
    "! true\ntrue",
    "set -e\n! true\ntrue",
    "cd nowhere\ntrue",
    "false || false\ntrue",
    "true || true\nfalse\ntrue",
    "true &&\n  false\ntrue",
    "false \\\n  now\ntrue",
    "(false; true)",
    "true && { false; true; }",
    "for x in false true; do $x; done",
    "for x in false true; do [ -n $x ] && $x; done",
    "for x in true false; do ! $x; done",
    "echo x | while read -r x; do false; true; done",
    "if true; then\n false\n true\nfi",
    "case a in\n b) true;;\n a) false; true;;\nesac",
    "cat <<'E' | grep -q absent\nit's; text\nE\ntrue",
    'false; echo "ended with $?"',
    "false\ntrue\ncode=$?\nexit $code",
    "true || exit $?\nfalse\ntrue",
    "set +e\nfalse\nset -e\nfalse && true\ntrue",
    "true; code=$?; [ $code = 0 ]\nfalse\ntrue",
    "(test -f absent && true)",
    "false\ntrap 'exit $?' INT",
    "out=$(false); echo $out",
    "true && exit 1\ntrue",
    "false & true & wait",
    f"{BAD} | tee log",
    f"{BAD} 2>&1 | tail -5 | cat\ntrue",
    f"{BAD} |\n  head -1",
    f"{BAD} | grep -v noise",
    f"set -e\n{BAD} | tee log",
    f"if {BAD} | tee log; then true; else false; fi",
    "sh <<E | tee log\nexit 1\nE",
    "for x in false true; do $x; done | tee log",
    "true | tee nowhere/log",
    "! seq 99999 | grep -q 1",
    f"! {BAD} | grep -v noise",
    "false &> log",
    f"set -o pipefail\n{BAD} | grep -q out",
    "[[ a == b && c ]]\ntrue",
    "false\nx=$(case a in a) echo;; esac)",
]
PASSING = [
    "mkdir -p x\ncd x\nA=1\ntest $A = 1 -a ! -d x",
    "false || true\ntrue",
    "false\n[ $? = 1 ]",
    "false\nif [ $? -ne 1 ]; then exit 1; fi\ntrue",
    "true\ncode=$?\nfalse\nexit $code",
    "set +e\nfalse\ntrue",
    "! false\ntrue",
    "false && exit 1\ntrue",
    "false && { echo found; exit 1; }\ntrue",
    "[ -f absent ] && . ./absent\ntrue",
    "for x in a b; do [ $x = b ] && true; done; true",
    "for x in false true; do $x && break; done",
    "if false; then false; elif false; true; then true; else false; fi",
    "until true; do false; done",
    "tidy() { false; true; }\ntidy",
    "{ false; true; } || exit 1",
    "n=$(echo | grep -c x)\n[ $n = 0 ]",
    "test 'a; b' = \"a; $(echo b; true)\" # false; false",
    "cat > f <<-E\n\tfalse; x\n\tE\n[ \"$(cat f)\" = 'false; x' ]",
    "find . -prune -exec true {} \\;\ntrue;",
    "sleep 9 & kill $!; wait",
    "true & true & wait\ntrue",
    "seq 99999 | head -1",
    "yes | head -1",
    "set -eu\necho a | tee log >/dev/null\ngrep -q a log",
    f"{BAD} | grep -q out",
    f"{BAD} | tee log || true",
    f"! {BAD} | tee log",
    "echo A=1 > f\nsource ./f\nlist=(a b)\n[[ ${list[1]}$A == b1 ]]",
    "echo a |& tee log",
    f"{BAD} | tee log; [ ${{PIPESTATUS[0]}} = 3 ]",
]


def run(shell, command, folder):
    argv = [shell, "-c", runnable(command)]
    return subprocess.run(argv, cwd=folder, capture_output=True, text=True, timeout=60)


@posix_only
@pytest.mark.parametrize("shell", SHELLS)
def test_a_failure_anywhere_fails_the_command(shell, tmp_path):
    results = {command: run(shell, command, tmp_path) for command in FAILING}
    assert [command for command, result in results.items() if not result.returncode] == []
    assert [command for command, result in results.items() if "yntax" in result.stderr] == []


@posix_only
@pytest.mark.parametrize("shell", SHELLS)
def test_a_failure_that_the_author_deals_with_does_not(shell, tmp_path):
    assert [command for command in PASSING if run(shell, command, tmp_path).returncode] == []


@posix_only
def test_a_pipe_keeps_its_output_and_the_programs_exit_code(tmp_path):
    result = run("sh", f"{BAD} | tee log", tmp_path)
    assert (result.returncode, result.stdout) == (3, "out\n")
    assert (tmp_path / "log").read_text() == "out\n"


def test_a_plain_command_is_left_as_it_is():
    for command in ("pytest -q", "npm ci && npm test", 'python -c "a; b"'):
        assert runnable(command) == command


def test_cmd_gets_one_line_with_its_own_slashes():
    assert cmd_line("./mvnw test -f a/pom.xml") == r".\mvnw test -f a/pom.xml"
    assert cmd_line("cd app && ./gradlew test") == r"cd app && .\gradlew test"
    script = '# Lint\nruff \\\n check; set A=b;c\npy -c "a; b"'
    assert cmd_line(script) == '(ruff check) && (set A=b;c) && (py -c "a; b")'
    assert cmd_line("pytest | tee log").startswith('((pytest) > "%TEMP%')


@posix_only
@pytest.mark.parametrize(
    ("commands", "missing"),
    [
        (["pytset -q", "A=1 env B=2 'rufff' check"], ["pytset", "rufff"]),
        (["sh lint.sh", "cd x && (echo | pytset)", "/no/such"], ["pytset", "/no/such"]),
        (["! grpe -q TODO x"], ["grpe"]),
        (["cd x; export A=1; [ -f y ]; exit 0", ": > x"], []),
        (["./made-by-the-work.sh", "$TOOL", "~/bin/tool"], []),
        (["sh install-test-tools.sh", "tool"], []),
        (["sh anything.sh", "tool"], []),
        ([". ./test.env && tool"], []),
        (["PATH=bin:$PATH tool", "export PATH=x; tool"], []),
        (["tool || true", "if false; then tool; fi"], []),
        (["lint() { true; }; lint"], []),
        (["sh <<E\ntool\nE", "echo 'open"], []),
    ],
)
def test_only_a_program_that_is_surely_missing_is_named(commands, missing, tmp_path):
    assert missing_programs(commands, tmp_path, os.environ) == missing
