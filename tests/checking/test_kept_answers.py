"""`check` and `list` keep their trial merges, and answer just as they would with no cache."""

import os
import shutil
import sys

import pytest
from conftest import ticket
from spec_texts import FINE, HEAD, LOANS, RETURN, SPEC, borrow, change, requirement, section

from sdd import disk
from sdd.checking import stamps
from sdd.project import openspec_home
from sdd.specs import merge

FOLDER = "openspec/changes/longer"
DELTA = f"{FOLDER}/specs/loans/spec.md"
LONGER = section("MODIFIED", borrow(days=21))
LOST_RULE = "## Holds\nThe desk SHALL keep a held book for a week.\n"
SCHEMA = """\
artifacts:
  - {id: proposal, generates: proposal.md}
  - {id: specs, generates: "specs/**/*.md"}
  - {id: tasks, generates: tasks.md}
"""


@pytest.fixture
def merged(monkeypatch):
    """The names of the changes that have been merged. Files count as old at once."""
    names = []
    real_merge = merge.merge

    def noting_merge(change, **options):
        names.append(change.name)
        return real_merge(change, **options)

    monkeypatch.setattr(merge, "merge", noting_merge)
    monkeypatch.setattr(stamps, "SETTLING_SECONDS", -1)
    return names


@pytest.fixture
def library(repo):
    repo.commit({SPEC: LOANS, "openspec/config.yaml": "context: A library.\n"})
    repo.commit(change("longer", LONGER))
    return repo


def answers(repo):
    return repo.sdd("check", "--json").json, repo.sdd("list", "--json").json


def fresh_answers(repo):
    shutil.rmtree(disk.cache_folder(repo.root), ignore_errors=True)
    return answers(repo)


def codes(repo):
    return [finding["code"] for finding in repo.sdd("check", "--json").json["findings"]]


def test_a_second_run_merges_nothing_and_says_the_same(library, merged):
    vague = section("ADDED", requirement("Hold", "The desk holds books.")) + LOST_RULE
    library.commit(change("vague", vague) | change("lost", section("MODIFIED", requirement("X"))))
    library.commit(change("rival", LONGER) | {"openspec/specs/twice/spec.md": LOANS + FINE})
    first = answers(library)
    assert len({finding["code"] for finding in first[0]["findings"]}) >= 5
    merged.clear()
    assert answers(library) == first
    assert merged == []


def test_an_edit_of_one_change_leaves_the_others_answered(library, merged):
    library.commit(change("holds", section("ADDED", requirement("Hold"))))
    answers(library)
    merged.clear()
    library.write({DELTA: section("MODIFIED", borrow(days=280))})
    answers(library)
    assert merged == ["longer", "longer"]


@pytest.mark.parametrize(
    "files",
    [
        {DELTA: section("MODIFIED", requirement("Unheard of"))},
        {f"{FOLDER}/specs/cards/spec.md": section("REMOVED", requirement("Card"))},
        {f"{FOLDER}/.openspec.yaml": "sdd: [\n"},
        {f"{FOLDER}/inner/proposal.md": ticket(), f"{FOLDER}/inner/tasks.md": "- [ ] Do\n"},
        {SPEC: HEAD + RETURN + FINE},
        {SPEC: LOANS + FINE},
    ],
)
def test_an_edit_that_breaks_something_shows_and_so_does_undoing_it(library, merged, files):
    before = answers(library)
    library.write(files)
    assert before != answers(library) == fresh_answers(library)
    library.git("stash", "--include-untracked")
    assert answers(library) == before


@pytest.mark.parametrize(
    "path",
    [
        "openspec/config.yaml",
        "openspec/config.yml",
        "openspec/schemas/team/schema.yaml",
        "schemas/team/schema.yaml",
    ],
)
def test_an_edit_of_the_configuration_or_a_schema_merges_again(library, merged, path):
    home = library if path.startswith("openspec") else library.at(openspec_home.data_folder())
    text = SCHEMA if "schemas" in path else "context: A library.\n"
    home.write({path: text})
    answers(library)
    merged.clear()
    home.write({path: f"{text}# Edited.\n"})
    answers(library)
    assert merged == ["longer", "longer"]


def test_a_squash_that_leaves_the_files_alone_still_counts(library, merged):
    library.commit({SPEC: HEAD + borrow(days=30) + RETURN + FINE})
    before = answers(library)
    library.git("reset", "--soft", "HEAD~3")
    library.commit()
    assert before != answers(library) == fresh_answers(library)


def test_deepening_a_shallow_clone_counts(library, merged, tmp_path):
    library.commit({SPEC: HEAD + borrow(books=5) + RETURN + FINE})
    clone = library.at(tmp_path / "clone")
    clone.git("clone", "-q", "--depth=1", library.root.as_uri(), ".")
    before = answers(clone)
    clone.git("fetch", "-q", "--unshallow")
    assert before != answers(clone) == fresh_answers(clone)


def test_an_edit_of_an_awaited_change_merges_the_waiting_one_again(library, merged):
    library.write(change("later", section("MODIFIED", borrow(days=21, books=5))))
    library.commit({"openspec/changes/later/proposal.md": ticket("blocked_by: [longer]")})
    codes(library)
    merged.clear()
    library.write({DELTA: section("MODIFIED", borrow(days=280))})
    codes(library)
    assert merged == ["later", "longer"]


def test_an_edit_of_the_archive_counts_for_a_merge_that_read_it(repo, merged):
    archived = "openspec/changes/archive/2026-01-01-lend/specs/loans/spec.md"
    repo.commit({SPEC: LOANS, archived: section("ADDED", borrow())} | change("longer", LONGER))
    answers(repo)
    merged.clear()
    repo.write({archived: section("ADDED", borrow(days=210))})
    answers(repo)
    assert merged == ["longer", "longer"]


def test_another_version_of_sdd_merges_again(library, merged, monkeypatch):
    answers(library)
    merged.clear()
    monkeypatch.setattr(stamps, "_program", lambda: "another")
    answers(library)
    assert merged == ["longer", "longer"]


@pytest.mark.skipif(sys.platform == "win32", reason="Its files have no time of last change.")
def test_an_edit_that_keeps_the_size_and_the_time_is_seen(library, merged):
    before = answers(library)
    status = (library.root / DELTA).stat()
    library.write({DELTA: LONGER.replace("Borrow", "Barrow")})
    os.utime(library.root / DELTA, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert before != answers(library) == fresh_answers(library)


def test_nothing_is_kept_about_files_that_were_just_written(library, merged, monkeypatch):
    monkeypatch.setattr(stamps, "SETTLING_SECONDS", 3600)
    codes(library)
    codes(library)
    assert merged == ["longer", "longer"]


def test_a_damaged_cache_is_harmless(library, merged):
    library.commit({DELTA: section("MODIFIED", requirement("Unheard of"))})
    before = answers(library)
    files = [disk.cache_folder(library.root) / name for name in ("check.json", "merges.json")]
    damages = [
        lambda sound: sound[: len(sound) // 2],
        lambda sound: sound.replace(b"Unheard", b"Heard").replace(b"true", b"false"),
        lambda sound: b"\xff\0",
        lambda sound: b"[1]",
        lambda sound: b'{"seal": null, "entries": 7}',
    ]
    for damage in damages:
        for file in files:
            file.write_bytes(damage(file.read_bytes()))
        assert answers(library) == before


def test_a_cache_that_cannot_be_written_is_harmless(library, merged, monkeypatch):
    before = answers(library)
    monkeypatch.setenv("SDD_CACHE_DIR", str(library.root / "README.md"))
    assert answers(library) == before
