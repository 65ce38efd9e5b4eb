"""A delta's base comes from recorded content, and a formatter's changes are nobody's edit."""

import os

import pytest
from archiving import LONGER, MORE, archived, record, refused
from conftest import ticket
from spec_texts import FINE, HEAD, LOANS, RETURN, SPEC, borrow, change, requirement, section

from sdd.documents.specs import read_spec
from sdd.specs.comparison import is_closer
from sdd.specs.threeway import join_edits


@pytest.fixture
def repo(repo):
    repo.commit({SPEC: LOANS})
    return repo


def after(first, name, delta):
    waiting = ticket(f"status: ready\nblocked_by: [{first}]")
    return change(name, delta) | {f"openspec/changes/{name}/proposal.md": waiting}


@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.parametrize("wanted", [borrow(14), borrow(28, 6)], ids=["back", "onward"])
def test_a_stacked_change_is_applied_to_the_one_below_it(repo, wanted, recorded):
    repo.commit(LONGER | after("longer", "c", section("MODIFIED", wanted)))
    if recorded:
        record(repo)
    archived(repo, "longer")
    repo.commit()
    if wanted == borrow(14):  # It may as well be unaware of the change below it.
        assert "--accept Borrow" in refused(repo)["fix"]
        assert archived(repo, "c", "--accept", "Borrow") == LOANS
    else:
        assert archived(repo) == HEAD + wanted + RETURN + FINE


def test_a_stacked_change_that_undoes_a_part_is_never_joined_unasked(repo):
    repo.commit(LONGER | after("longer", "c", section("MODIFIED", borrow(14, 6))))
    archived(repo, "longer")
    repo.commit()
    assert refused(repo)["code"] == "base-unknown"


def test_a_delta_that_would_change_nothing_of_its_base_is_not_taken_for_applied(repo):
    repo.commit(LONGER | change("c", section("MODIFIED", borrow(14))))
    archived(repo, "longer")
    assert refused(repo)["code"] == "clash"


@pytest.mark.parametrize(
    "delta",
    [
        section("MODIFIED", borrow(books=6)),
        section("MODIFIED", borrow(21)),
        section("REMOVED", borrow()),
    ],
    ids=["another sentence", "the same words", "a removal"],
)
def test_the_time_of_an_uncommitted_delta_counts_for_nothing(repo, delta):
    repo.commit({SPEC: LOANS.replace("14", "28")})
    repo.write(change("c", delta))
    for moment in (0, 2**31 - 1):
        os.utime(repo.root / "openspec/changes/c/specs/loans/spec.md", (moment, moment))
        assert refused(repo)["code"] == "base-unknown"


def test_a_stash_does_not_let_a_delta_undo_an_edit(repo):
    def terms(lent, held):
        statement = f"It SHALL lend a book for {lent} days. It SHALL hold a book for {held} days."
        return requirement("Borrow", statement)

    repo.commit({SPEC: HEAD + terms(14, 14)} | change("a", section("MODIFIED", terms(21, 14))))
    repo.write(change("c", section("MODIFIED", terms(14, 21))))
    archived(repo, "a")
    repo.git("commit", "-qam", "Archive a")
    repo.git("stash", "-u")
    repo.git("stash", "pop")
    assert not record(repo, "c")
    assert refused(repo)["code"] == "base-unknown"


def test_an_uncommitted_delta_that_keeps_the_last_edit_archives(repo):
    repo.commit({SPEC: LOANS.replace("14", "28")})
    repo.write(change("c", section("MODIFIED", borrow(28, 6))))
    assert borrow(28, 6) in archived(repo)


def test_recording_settles_an_uncommitted_delta_that_could_be_either(repo):
    repo.commit({SPEC: LOANS.replace("14", "28")})
    repo.write(change("c", section("MODIFIED", borrow(21))))
    assert "sdd check --fix" in refused(repo)["fix"]
    record(repo, "c")
    assert borrow(21) in archived(repo)


def typed(days=14, books=3):
    return (
        f"\n### Requirement: Borrow\nIt SHALL lend a book for *at most* {days} days. "
        f"It SHALL allow __{books}__ at once.\n\n#### Scenario: A *new* loan\n"
        f"* **WHEN** it is lent\n* **THEN** it is due in {days} days\n"
    )


def prettier(text):
    text = text.replace("*at most*", "_at most_").replace("*new*", "_new_").replace("__", "**")
    return text.replace("\n* ", "\n- ").replace("loan\n", "loan\n\n").replace("w\nIt", "w\n\nIt")


@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.parametrize("format_delta", [prettier, str], ids=["both files", "only the spec"])
def test_a_formatter_makes_no_clash(repo, format_delta, recorded):
    repo.commit({SPEC: HEAD + typed()} | change("c", section("MODIFIED", typed(28))))
    if recorded:
        record(repo)
    repo.write({SPEC: HEAD + prettier(typed())})
    repo.commit(change("c", section("MODIFIED", format_delta(typed(28)))))
    assert repo.sdd("archive", "c", "--json").json["risks"] == []
    assert repo.read(SPEC) == HEAD + format_delta(typed(28))


def test_two_edits_both_stand_across_a_formatter(repo):
    repo.commit(MORE)
    repo.commit(
        {SPEC: LOANS.replace("14", "28").replace("\n- ", "\n* ").replace("a book", "a\nbook")}
    )
    assert "for 28 days. It SHALL allow 6 at once." in archived(repo, "more")


def read(body):
    return read_spec(f"### Requirement: A\n{body}\n").requirements[0]


@pytest.mark.parametrize(
    ("before", "formatted"),
    [
        ("It SHALL *lend* __books__.", "It SHALL _lend_\n**books**."),
        ("1) one\n1) two", "1. one\n\n2. two"),
        ("a|b\n-|-\n1|2", "| a   | b   |\n| --- | --- |\n| 1   | 2   |"),
        ("a * b and snake_case_", "a \\* b and snake_case\\_"),
        ("~~~sh\nls\n~~~\n\n***\n\nEnd", "```sh\nls\n```\n\n---\n\nEnd"),
        ("系统SHALL借出14天。", "系统 SHALL 借出 14 天。"),
    ],
)
def test_formatting_leaves_what_a_requirement_says(before, formatted):
    assert read(before).words == read(formatted).words


@pytest.mark.parametrize(
    ("base", "now", "wanted"),
    [
        ("Match `a*b`.", "Match `a_b`.", "Match `a+b`."),
        ("Lend 14 days.", "Lend ~~14~~ days.", "Lend 28 days."),
        ("See [it](a.md).", "See [it](b.md).", "See [it](c.md)."),
    ],
)
def test_an_edit_of_signs_is_still_an_edit(base, now, wanted):
    assert join_edits(read(base), read(now), read(wanted)) is None


def test_likeness_heeds_the_order_of_words():
    one, other, wanted = map(read, ("a 14 b 21 c", "a 21 b 14 c", "z a 14 b 21 c z"))
    assert is_closer(one, other, to=wanted) and not is_closer(other, one, to=wanted)
