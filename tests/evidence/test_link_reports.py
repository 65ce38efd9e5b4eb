"""What `sdd check`, its summary and `sdd list --specs` say of links."""

import pytest
from conftest import LOANS
from linking import DAYS, FINE, GIVE_BACK, LEND, LINKED, codes, confirmed, edit, linked, review
from pull_requests import page
from spec_texts import HEAD, SPEC, change, requirement, section

import sdd
from sdd.documents.specs import read_spec

CODE = "src/loans.py"
FINES = "openspec/specs/fines/spec.md"


def test_a_diff_is_shown_once_and_a_long_statement_whole(repo):
    long = "It SHALL lend " + "and lend " * 40 + "on."
    confirmed(repo, LINKED + linked("Due", [DAYS], statement=long))
    edit(repo, CODE, "= 14", "= 21")
    first, second = review(repo)
    assert "+LOAN_DAYS = 21" in first.message and "+LOAN_DAYS" not in second.message
    assert long in second.message
    assert second.message.endswith(f'See 1 diff under "Borrow", {SPEC}.')


def test_a_link_that_was_confirmed_for_other_code_has_its_own_diff(repo):
    confirmed(repo, LINKED + linked("Due", [DAYS]))
    repo.commit({CODE: LOANS.replace("14", "21")})
    sdd.confirm("loans", "Due", directory=repo.root)
    edit(repo, CODE, "= 21", "= 28")
    first, second = review(repo)
    assert "-LOAN_DAYS = 14" in first.message and "-LOAN_DAYS = 21" in second.message


@pytest.mark.parametrize(
    ("line", "links"),
    [
        ("Tests: t/t.py::test_a, test_a", ["t/t.py::test_a"]),
        ("Tests: t.py::A::b[1, 2]; c, and d.", ["t.py::A::b[1, 2]", "t.py::c", "t.py::d"]),
        ("Code: a.ts::f and A.g,\n  h, b.ts::i", ["a.ts::f", "a.ts::A.g", "a.ts::h", "b.ts::i"]),
        ("Code: `a.py::f`.", ["a.py::f"]),
        ("Code: a.py::f, which lends it", ["a.py::f"]),
        ("Code: a.py::f, b.py, src/c.py::g", ["a.py::f", "b.py", "src/c.py::g"]),
        ("Tests: a.test.ts::lends, once", ["a.test.ts::lends, once"]),
    ],
)
def test_a_comma_ends_a_symbol_that_cannot_be_a_title(line, links):
    (found,) = read_spec(requirement("Borrow", f"It SHALL lend.\n\n- {line}")).requirements
    assert list(map(str, found.links)) == links


def test_the_check_says_what_it_checked_and_takes_a_specs_name(repo):
    confirmed(repo)
    repo.write({FINES: HEAD + linked("Fine", [FINE + "s"])})
    checked = repo.sdd("check")
    assert checked.code == 1 and checked.out.endswith("Checked 2 specs with 5 links: 1 error.\n")
    assert repo.sdd("check", "loans").out == "Checked 1 spec with 4 links: no findings.\n"
    edit(repo, CODE, "give_back", "hand_in")
    assert repo.sdd("check", "specs/fines", "--fix").code == 1 and repo.read(SPEC) == LINKED
    assert repo.sdd("check", "loans", "--fix").code == 0 and "hand_in" in repo.read(SPEC)
    assert repo.sdd("check", "loans", "--base", "main").code == 2


@pytest.mark.parametrize(("task", "expected"), [(" ", []), ("x", ["link-unresolved"])])
def test_a_deltas_links_must_resolve_once_its_work_is_done(repo, task, expected):
    confirmed(repo)
    delta = section("ADDED", linked("Renew", [LEND, "src/loans.py::renew"]))
    repo.commit({**change("c", delta), "openspec/changes/c/tasks.md": f"- [{task}] 1.1 Do\n"})
    assert codes(repo) == expected
    repo.write({CODE: LOANS + "def renew(): ...\n"})
    assert codes(repo) == []


def test_a_mistyped_link_has_not_drifted(repo):
    repo.write({SPEC: HEAD + linked("Borrow", [LEND + "s"])})
    listing = repo.sdd("list", "--specs", "--json").json
    (spec,) = listing["specs"]
    assert (spec["drifted"], spec["unresolved"], listing["next"]) == (0, 1, "sdd check")


def test_one_small_link_does_not_cover_a_large_file(repo):
    pytest.importorskip("ast_grep_py")
    repo.write({"src/big.py": "A = 1\n" + "x = 10000\n" * 500})
    repo.write({SPEC: LINKED + linked("Big", ["src/big.py::A"])})
    parts = repo.sdd("list", "--specs", "--json").json["uncovered"]
    assert parts[0] == {"path": "src/big.py", "files": 1, "bytes": 5000, "links": 1}
    assert CODE not in [part["path"] for part in parts]


@pytest.mark.parametrize(("name", "value"), [("hand_in", "True"), ("give_back", "False")])
def test_the_summary_takes_a_followed_link_for_no_edit_of_the_spec(repo, name, value):
    confirmed(repo)
    repo.git("switch", "-qc", "work")
    moved = f'def {name}(loan):\n    loan["returned"] = {value}\n'
    repo.write({CODE: LOANS[: LOANS.index("def give_back")], "src/desk.py": moved})
    review(repo, fix=True)
    text = page(repo)
    assert f"- `{GIVE_BACK}` is now `src/desk.py::{name}`" in text
    assert "edited directly" not in text
    assert ("- Changed: " in text) == (value == "False")


def test_a_link_that_is_pointed_at_other_code_is_still_a_direct_edit(repo):
    confirmed(repo)
    repo.git("switch", "-qc", "work")
    repo.write({SPEC: LINKED.replace(GIVE_BACK, "src/desk.py::f"), "src/desk.py": "def f(): ...\n"})
    assert "edited directly" in page(repo)
