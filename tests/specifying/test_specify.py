"""`sdd specify`: a spec for code that exists, with links to what the model was shown."""

import pytest
from conftest import ticket
from linked_library import (
    ADDED,
    DAYS,
    GIVE_BACK,
    LEND,
    READ_ALL,
    SPEC,
    TEST,
    block,
    codes,
    link_and_confirm,
    replace_in,
    specs,
    submitted,
)
from messages import call

import sdd

CHANGE = "openspec/changes/specify-loans"
DELTA = f"{CHANGE}/specs/loans/spec.md"


def test_a_capability_is_recorded_with_links_and_archives_with_no_flag(repo, model):
    bug = "give_back accepts a loan that was returned already."
    model.will(READ_ALL, submitted(ADDED | {"tests": [f"`./{TEST}`"]}, risks=[bug]))
    done = sdd.specify("Loans", directory=repo.root)
    assert (done.status, done.next_recommended) == ("success", "sdd archive specify-loans")
    assert f"- Code: `{LEND}`, `{DAYS}`\n- Tests: `{TEST}`\n" in repo.read(DELTA)
    assert "give_back" in repo.read(f"{CHANGE}/proposal.md").partition("## Possible Bugs")[2]
    assert "give_back" not in repo.read(DELTA) and codes(repo) == []
    (note,) = repo.sdd("archive", "specify-loans", "--json").json["risks"]
    assert note.startswith("Its possible bugs are in no spec.")
    assert LEND in repo.read(SPEC) and codes(repo) == []


def test_the_files_that_are_named_count_as_read(repo, model):
    model.will(submitted(ADDED))
    done = repo.at(repo.root / "src").sdd("specify", "loans", "loans.py", "--change", "x", "--json")
    assert done.json["next_recommended"] == "sdd archive x"
    assert "These may be their tests: tests/test_loans.py" in model.told(0)


def test_it_runs_on_a_chat_completions_server(repo, chat):
    chat.will(READ_ALL, submitted(ADDED))
    done = repo.sdd("specify", "loans", "--json").json
    assert (done["status"], done["usage"]["engine"]) == ("success", "openai")


def test_each_unsound_link_goes_back_to_the_model(repo, model):
    repo.write({".env": "A=1\n", "openspec/config.yaml": "context: x\n"})
    wrong = ["src/loans.py::lent", "src/loans.py:8-11", "src", ".env", "openspec/config.yaml"]
    unlinked = ADDED | {"name": "Other", "code": []}
    model.will(submitted(ADDED | {"code": wrong, "tests": [TEST]}, unlinked), submitted(ADDED))
    assert repo.sdd("specify", "loans", "src/loans.py", "--json").json["status"] == "success"
    for words in (
        "Did you mean lend?",
        "src/loans.py::8-11 names nothing",
        "link src leads nowhere",
        "link .env leads nowhere",
        "is to a plan or a spec",
        f"{TEST} is to code that was not shown",
        '"Other" needs `code`',
    ):
        assert words in model.told()


def test_a_report_that_is_never_mended_is_kept_blocked_and_without_its_bad_link(repo, model):
    model.will(*[submitted(ADDED | {"tests": [TEST]})] * 4)
    done = repo.sdd("specify", "loans", "src/loans.py", "--json").json
    assert done["status"] == "partial" and TEST not in repo.read(DELTA)
    assert "**Unverified:**" in repo.read(f"{CHANGE}/proposal.md")
    assert repo.sdd("archive", "specify-loans", "--json").json["error"]["code"] == "change-blocked"
    assert repo.sdd("ready", "specify-loans", "--json").json["next"] == "sdd archive specify-loans"
    assert repo.sdd("archive", "specify-loans").code == 0


def test_a_spec_that_exists_gains_links_and_its_drift_is_repaired(repo, model):
    link_and_confirm(repo)
    repo.write({SPEC: repo.read(SPEC) + block("Fine", "A late book SHALL cost 20 a day.")})
    replace_in(repo, "src/loans.py", "= 14", "= 21")
    replace_in(repo, "src/loans.py", "True", "1")
    repo.commit({"tests/test_loans.py": ""})
    longer = {"operation": "modified", "name": "Borrow", "statement": "It SHALL lend for 21 days."}
    holds = {"operation": "modified", "name": "Return", "code": [GIVE_BACK]}
    fine = {"operation": "modified", "name": "Fine", "code": ["src/fines.py::fine"]}
    model.will(submitted(longer, fine), submitted(longer, holds, fine))
    (risk,) = repo.sdd("specify", "loans", "src/fines.py", "--json").json["risks"]
    assert risk.startswith(f'Link removed: "Borrow" loses its link to {TEST}')
    assert f"{TEST} is gone" in model.told(0) and "LOAN_DAYS = 21" in model.told(0)
    assert '"Return" has drifted' in model.told(1)
    repo.sdd("archive", "specify-loans")
    spec = repo.read(SPEC)
    assert f"21 days.\n\n- Code: `{LEND}`, `{DAYS}`\n\n" in spec and "src/fines.py::fine" in spec
    assert codes(repo) == []


def test_a_spec_that_needs_nothing_gets_no_change(repo, model):
    link_and_confirm(repo)
    model.will([call("submit_specs", skip_specs=True)])
    done = repo.sdd("specify", "loans", "--json").json
    assert (done["status"], done["outcome"]) == ("success", "unchanged")
    assert repo.git("status", "--porcelain") == ""


def test_an_override_of_the_delta_template_cannot_lose_the_links(repo, model):
    plain = "## Purpose\n{{ purpose }}\n\n## ADDED Requirements\n\n" + block("Borrow", "It SHALL.")
    repo.write({"openspec/templates/documents/delta.md": plain})
    model.will(submitted(ADDED))
    repo.sdd("specify", "loans", "src/loans.py")
    assert LEND in repo.read(DELTA)


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["loans"], "needs-model", "ANTHROPIC_API_KEY"),
        (["src/loans.py"], "usage", "sdd specify loans src/loans.py"),
        (["?"], "bad-name", "lower-case words"),
        (["loans", "src/ghost.py"], "no-such-file", "src/ghost.py"),
        (["loans", "../.."], "no-such-file", "../.."),
        (["loans", "--change", "renew"], "name-taken", "--change renew-2"),
    ],
)
def test_what_cannot_work_is_refused_and_nothing_is_written(repo, arguments, code, words):
    repo.commit({"openspec/changes/renew/proposal.md": ticket()})
    error = repo.sdd("specify", *arguments, "--json").json["error"]
    assert error["code"] == code and words in error["message"] + error["fix"]
    assert repo.git("status", "--porcelain") == ""


def test_an_editor_specifies_and_plans_with_the_same_tool(repo, editor):
    repo.commit({"openspec/changes/renew/proposal.md": ticket()})
    assert "No capability" in editor.refused("brief", role="specifier")
    editor.gets("brief", role="planner", change="renew")
    assert '"specify-loans"' in editor.gets("brief", role="specifier", topic="loans src/loans.py")
    assert TEST in editor.refused("submit_specs", **specs(ADDED | {"tests": [TEST]}))
    mended = editor.gets("submit_repair", fields={"capabilities.0.requirements.0.tests": None})
    assert "sdd archive specify-loans" in mended
    editor.gets("submit_specs", skip_specs=True, change="renew")
    assert "skip_specs: true" in repo.read("openspec/changes/renew/.openspec.yaml")
    assert "records loans already" in editor.refused("brief", role="specifier", topic="loans")


def test_the_list_of_specs_points_to_the_largest_parts_that_nothing_links_to(repo):
    link_and_confirm(repo)
    sizes = {"src/cards/a.py": 30, "src/cards/b.py": 30, "src/big/c.py": 200, "src/big/d.py": 100}
    sizes |= {"examples/e.py": 900, "tests/test_f.py": 900, "src/g.css": 900}
    repo.write({path: "x = 10000\n" * lines for path, lines in sizes.items()})
    parts = repo.sdd("list", "--specs", "--json").json["uncovered"]
    assert [(part["path"], part["files"]) for part in parts] == [
        ("src/big/c.py", 1),
        ("src/big/d.py", 1),
        ("src/cards/", 2),
        ("src/fines.py", 1),
    ]
    assert "Next: sdd specify c src/big/c.py" in repo.sdd("list", "--specs").err
