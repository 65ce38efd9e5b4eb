"""Secrets are taken out of a text, and all else is left. Every secret here is made up."""

import os
import sys

import pytest
from delivering import NO_SITE, files, python

from sdd.delivery import programs
from sdd.scrub import scrub, scrub_for_git, secret_variables

PASSWORD = "made-up-Pw7Zq41x"
BODY = "Ab3d" * 16
# In parts, so that no scanner takes this file for a leak.
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
VARIABLES = {
    "DB_PASSWORD": PASSWORD,
    "PGPASSWORD": 'p@ss/w"rd 9',
    "DATABASE_URL": "postgres://app:Zx81%40kq0Lm@db/app",
    "SQL_CONNECTION": "Server=db;Password=Qm4Rt77w;Port=1",
    "npm_config__authToken": "hunter2",
    "SECRET_KEY": "test-secret-key-for-development",
    "POSTGRES_PASSWORD": "postgres",
    "USE_AUTH": "true",
    "API_KEY": "1",
    "TOKEN_URL": "https://login.example/oauth2",
    "SECRET_NAME": "prod/db-2024",
    "KEYBOARD": "dvorak-programmer",
    "MAX_TOKENS": "100000000",
    "GOOGLE_APPLICATION_CREDENTIALS": sys.executable,
}
# What is between the marks must go, and the rest must stay.
SECRETS = [
    f"cannot log in with «{PASSWORD}».",
    'got «p@ss/w"rd 9», «p%40ss%2Fw%22rd+9», «p%40ss%2fw%22rd%209» and "«p@ss/w\\"rd 9»"',
    "tried «Zx81@kq0Lm», «Zx81%40kq0Lm», «Qm4Rt77w» and «hunter2»",
    "mysql://«root:abc»@db/x and redis://«:a@b»@cache:6379",
    "amqp://«me:a/b#c»@host and https://«0123456789abcdef01234567»@host/x.git",
    *(f"using «{start}{'aB3' * 12}» now" for start in ("ghp_", "sk-ant-", "xoxb-", "npm_")),
    "id «AKIA" + "ABCDEFGH23456789», jwt «eyJ" + "hbGciOiJI.eyJzdWIiOiIx.c2lnbmF0dXJl»",
    f"key:\n«{BEGIN}\nProc-Type: 4,ENCRYPTED\n\n{BODY}\nAb==\n{END}»\nnext",
    f'"«{BEGIN}\\n{BODY}»" was cut off',
    f"«{BODY}»\n",
    "Authorization: Bearer «abc»\n{'authorization': 'Basic «dXNlcjpwdw==»', 'a': 1}",
    "Authorization: «abcdef123456»\nCookie: «id=4; b=2»",
    "host=db password=«swordfish» port=5432",
    "GET /x?access_token=«abc123»&page=2 and Pwd;Uid=me;Pwd=«a1b2»;Port=1",
    '{"client_secret": "«two words»", "apiKey":"«abc»"} {\\"token\\": \\"«abc»\\"}',
    "connect(password='«it is \\'x»'), PASSWORD => «s3cr3t!x»",
    "password: «swordfish»\nAWS_SECRET_ACCESS_KEY = «wJal/K7MD+x»",
    "signed with «test-secret-key-for-development», password=«secret123»",
    "Bad token: password='«abc»'",
    "curl -u me:«swordfish» --token «abc123def»",
]
ORDINARY = [
    *(VARIABLES[name] for name in list(VARIABLES)[6:]),
    "Commit 66839c4f0e1d2a3b4c5d6e7f8091a2b3c4d5e6f7 changed src/auth/token.py:12 in 1 file.",
    "sha256:" + "ab12" * 16,
    "ssh://git@github.com/a/b, git@host:a/b, http://localhost:4873/@scope/x, http://[::1]:80/@a",
    "Invalid password: please try again. Unexpected token: }. The secret: nobody knows.",
    "Authorization: only librarians may waive a fine. Use the bearer authentication scheme.",
    "def login(password: str, token=None): token = lexer.next_token(); assert token == other",
    "login(password=password, token=self.token) PASSWORD=$DB_PASSWORD max_tokens=4096",
    "password = hash(salt, text); token = request.auth_header; ask('Password: ', stream)",
    "tests/test_token.py::test_reset_password: FAILED\nPWD=/srv/app",
    f"A key starts with {BEGIN} and so on. See task-runner-configuration-reference.",
]


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    for name in secret_variables():
        monkeypatch.delenv(name)
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)


def test_each_kind_of_secret_is_replaced_and_only_once():
    for marked in SECRETS:
        text = marked.replace("«", "").replace("»", "")
        kept = [part.rpartition("»")[2] for part in marked.split("«")]
        assert scrub(text) == "[redacted]".join(kept) == scrub(scrub(text))


def test_ordinary_text_is_left():
    assert [scrub(text) for text in ORDINARY] == ORDINARY


def test_only_distinctive_values_count_as_a_leak():
    assert dict(secret_variables()) == {
        "DB_PASSWORD": PASSWORD,
        "DATABASE_URL": "Zx81%40kq0Lm",
        "SQL_CONNECTION": "Qm4Rt77w",
    }


def test_text_for_git_names_neither_home_nor_state_folder(isolated):
    text = f"{isolated / 'state'}/logs, {isolated}/.venv, {isolated}2/x, src{isolated}, {PASSWORD}"
    expected = f"[state]/logs, ~/.venv, {isolated}2/x, src{isolated}, [redacted]"
    assert scrub_for_git(text) == expected


def test_a_tail_is_scrubbed_before_it_is_cut_and_after_its_colours_are_gone(tmp_path):
    padding = programs.TAIL_CHARACTERS - 8
    for code in (f"'{PASSWORD}' + ' ' + '.' * {padding}", "'made-up-\\x1b[1mPw7Zq41x .'"):
        argv = [sys.executable, NO_SITE, "-c", f"print({code})"]
        tail = programs.run(argv, tmp_path, 0, os.environ).tail
        assert tail.rstrip(".").endswith("acted] ") and "41x" not in tail


def test_a_failing_checks_password_reaches_no_commit(shop, repo):
    shop.configure(checks=[python("import os; raise SystemExit(os.environ['DATABASE_URL'])")])
    shop.share()
    assert repo.sdd("deliver").code == 1 and "src/renew.py" in files(shop.remote, "sdd/renew")
    for clone in (repo, shop.remote):
        assert "Zx81" not in clone.git("log", "--all", "-p")
