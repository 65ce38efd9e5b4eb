"""`sdd rename`: whatever names a change follows it, and all else stays byte for byte."""

import subprocess

import pytest
from archiving import LONGER, MORE, archived
from conftest import ticket
from delivering import FOLDER, WORK, files, row
from messages import Failure
from scripts import READ, explored, proposed
from spec_texts import HEAD, SPEC, borrow

import sdd
from sdd.documents.blocker_names import with_blocker_renamed
from sdd.documents.folder_move import FolderMove, relinked
from sdd.documents.markdown import Document

CHANGES = "openspec/changes"
WAITING = f"{CHANGES}/desk/proposal.md"


def test_the_change_and_what_waits_for_it_follow_and_it_is_delivered(shop):
    repo = shop.repo
    shop.ticket("desk", "blocked_by: [renew]", "See [it](../renew/proposal.md). We renew.\n")
    before = repo.read(WAITING)
    moved = repo.sdd("rename", f"{FOLDER}/", "extend", "--json").json
    assert (moved["name"], moved["previous"], moved["dependants"]) == ("extend", "renew", ["desk"])
    assert repo.read(f"{CHANGES}/extend/proposal.md") == ticket()
    expected = before.replace("[renew]", "[extend]").replace("../renew/", "../extend/")
    assert repo.read(WAITING) == expected
    assert "still say renew" in moved["notes"][0] and "desk/proposal.md:18" in moved["notes"][0]

    fix = repo.sdd("deliver", "extend", "--json").json["error"]["fix"]
    assert f"add {CHANGES} " in fix  # The old ticket must go in the same commit.
    repo.commit()
    assert repo.sdd("deliver", "extend", "--json").json["outcome"] == "merged"
    assert "src/extend.py" in files(repo) and row(repo, "desk")["state"] == "ready"


@pytest.mark.parametrize(
    "front",
    [
        "blocked_by: NAME",
        "blocked_by: [renew-all, NAME]  # renew first",
        "Blocked_By:\n  - 'NAME'\n  # - renew\n  - pre-renew",
        'blocked_by: "other, NAME"',
        "blocked_by: [\n  other,\n  NAME,\n]\nteam: renew",
        "blocked_by: >-\n  NAME\nteam: renew",
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_only_the_name_in_blocked_by_changes(front, end):
    text = "\ufeff" + ticket(front).replace("\n", end)
    renamed = with_blocker_renamed(Document(text.replace("NAME", "renew")), "renew", "extend")
    assert renamed == text.replace("NAME", "extend")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("[a](../renew/design.md#risks)", "[a](../extend/design.md#risks)"),
        ("[a]: ../renew/", "[a]: ../extend/"),
        (f"Read `{FOLDER}/tasks.md`.", f"Read `{CHANGES}/extend/tasks.md`."),
        (f"[a](../renew-all/x.md), {FOLDER}-all and web/{FOLDER}", None),
        (f"[a](https://example.invalid/{FOLDER})", None),
        (f"```\n{FOLDER}\n```", None),
    ],
)
def test_links_and_paths_follow_the_folder(line, expected):
    move = FolderMove(FOLDER, f"{CHANGES}/extend")
    assert relinked(Document(line), WAITING, move, lambda path: True) == (expected or line)


@pytest.mark.parametrize(
    ("new", "code"),
    [
        ("desk", "name-taken"),
        ("fines", "already-archived"),
        ("renew", "usage"),
        ("../out", "bad-name"),
        ("archive", "bad-name"),
    ],
)
def test_a_name_that_cannot_be_had_changes_nothing(repo, new, code):
    done = f"{CHANGES}/archive/2024-01-01-fines/proposal.md"
    repo.commit(dict.fromkeys([f"{FOLDER}/proposal.md", WAITING, done], ticket()))
    assert repo.sdd("rename", "renew", new, "--json").json["error"]["code"] == code
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_renamed_delta_undoes_nothing_that_was_archived_since_it_was_written(repo, is_committed):
    repo.commit({SPEC: HEAD + borrow()})
    repo.commit(LONGER | MORE)
    archived(repo, "more")
    repo.commit()
    sdd.rename("longer", "extend", directory=repo.root)
    if is_committed:
        repo.commit()
    assert archived(repo, "extend") == HEAD + borrow(days=28, books=6)


def test_a_paused_run_saves_under_the_new_name(repo, model):
    model.will(READ, explored(), Failure(401), proposed())
    assert repo.sdd("new", "renew-loans", "renew a loan").code == 3
    repo.sdd("rename", "renew-loans", "extend")
    repo.sdd("new", "extend", "--resume")
    (change,) = sdd.list_changes(directory=repo.root).changes
    assert (change.name, change.state) == ("extend", "ready")


def test_a_run_does_not_bring_back_a_change_that_moved_meanwhile(repo, model):
    def rename_then_submit(request):
        sdd.rename("renew", "extend", directory=repo.root)
        return explored(summary="Paid for.")

    model.will(READ, explored(), READ, rename_then_submit)
    repo.sdd("explore", "renew a loan", "--change", "renew")
    error = repo.sdd("explore", "renew it", "--change", "renew", "--json").json["error"]
    assert error["code"] == "no-such-change" and "Exploration" in error["document"]
    assert not (repo.root / FOLDER).exists()


def test_the_way_to_set_a_delivery_aside_works(shop):
    shop.agent(WORK, "sys.exit(1)")
    assert shop.repo.sdd("deliver", "renew").code
    shop.repo.sdd("release", "renew")
    fix = shop.repo.sdd("rename", "renew", "extend", "--json").json["error"]["fix"]
    subprocess.run(fix.split("`")[3], shell=True, cwd=shop.repo.root, check=True)
    shop.repo.sdd("rename", "renew", "extend")
    shop.repo.commit()
    shop.agent(WORK)
    assert shop.repo.sdd("deliver", "extend", "--json").json["outcome"] == "merged"
