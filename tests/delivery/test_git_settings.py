"""No setting of the user's strands work, or changes what merges."""

import os
import shutil

import pytest
from delivering import FOLDER, WORK, files, meanwhile, python
from worktrees import follow, fresh_base, opened, refusal

from sdd.errors import SddError

UNUSUAL = {
    "core.autocrlf": "true",
    "core.safecrlf": "true",
    "core.commentChar": "M",
    "commit.cleanup": "strip",
    "merge.ff": "only",
    "merge.autoStash": "true",
    "merge.verifySignatures": "true",
    "pull.twohead": "ours",
    "branch.main.mergeOptions": "--no-ff -s ours",
    "branch.sdd/renew.mergeOptions": "--squash",
    "diff.noprefix": "true",
    "diff.external": "false",
    "diff.renames": "copies",
    "diff.ignoreSubmodules": "all",
    "diff.relative": "true",
    "diff.autoRefreshIndex": "false",
    "status.showUntrackedFiles": "no",
    "status.branch": "true",
    "color.ui": "always",
    "grep.patternType": "fixed",
    "grep.lineNumber": "true",
    "i18n.logOutputEncoding": "UTF-16",
}


def test_work_is_handed_over_and_later_merged_under_unusual_settings(shop, repo):
    shop.configure(finish="branch")
    shop.agent("write('src/renew.py', 'DAYS = 14\\r\\n')")
    for key, value in UNUSUAL.items():
        repo.git("config", key, value)
    for name in ("main", "sdd/renew"):
        repo.git("tag", name, "HEAD~2")
    assert repo.sdd("deliver", "--json").json["outcome"] == "branch"
    repo.git("config", "core.safecrlf", "false")
    shop.configure(finish="merge")
    repo.git("config", "core.safecrlf", "true")
    assert repo.sdd("deliver", "renew", "--resume", "--json").json["outcome"] == "merged"
    assert repo.read("src/renew.py") == "DAYS = 14\r\n"
    assert "merge" in repo.read("openspec/config.yaml") and shop.runs == ["renew"]
    assert not repo.git("status", "--porcelain", "-uall")
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_a_file_committed_against_its_attributes_is_no_part_of_the_work(shop, repo):
    repo.commit({"old.txt": "Line\r\n"})
    repo.write({".gitattributes": "*.txt text eol=lf\n"})
    repo.git("add", ".gitattributes")
    repo.git("commit", "-qm", "Normalize")
    before = repo.git("rev-parse", "main:old.txt")
    assert repo.sdd("deliver").code == 0 and repo.git("rev-parse", "main:old.txt") == before


def test_a_one_sided_merge_driver_does_not_undo_the_base(shop, repo):
    repo.git("config", "merge.ours.driver", "true")
    repo.commit({".gitattributes": "list merge=ours\nnews merge=union\n", "list": "a\nb\nc\n"})
    repo.commit({"news": ""})
    tree, place = opened(repo)
    place.commit({"list": "A\nb\nc\n", "news": "Work\n"})
    repo.commit({"list": "a\nb\nC\n", "news": "Base\n"})
    tree.base.refresh()
    assert tree.bring_in_base() == []
    assert (place.read("list"), place.read("news")) == ("A\nb\nC\n", "Work\nBase\n")


def test_a_conflict_without_markers_is_not_resolved_by_ignoring_it(shop, repo):
    tree, place = opened(repo)
    place.commit({"logo.png": b"\0work"})
    repo.commit({"logo.png": b"\0base"})
    tree.base.refresh()
    assert tree.bring_in_base() == ["logo.png"]
    follow(refusal(tree).fix)
    tree.save("Work")
    assert tree.clone.contains(tree.head, tree.base.now.commit)


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_settings_for_another_kind_of_disk_lose_no_mode_and_no_file(shop, repo):
    repo.git("config", "core.fileMode", "false")
    repo.git("config", "core.ignoreCase", "true")
    tree, place = opened(repo)
    (place.root / "src/loans.py").chmod(0o755)
    (place.root / "src/fines.py").rename(place.root / "src/Fines.py")
    tree.save("Work")
    assert repo.git("ls-tree", "sdd/renew", "src/loans.py").startswith("100755")
    assert "src/fines.py" in map(str.lower, files(repo, "sdd/renew"))


def test_a_replaced_commit_is_read_as_it_would_be_pushed(shop, repo):
    repo.git("switch", "-q", "--detach")
    repo.commit({f"{FOLDER}/proposal.md": "Replaced"})
    repo.git("replace", "--graft", "HEAD", "main~")
    repo.git("replace", "main", "HEAD")
    tree, place = opened(repo)
    assert "Renew" in tree.base.now.read(f"{FOLDER}/proposal.md")
    assert "Renew" in place.read(f"{FOLDER}/proposal.md")


def test_signing_that_does_not_work_is_found_out_beforehand(shop, repo):
    clone = fresh_base(repo).clone
    repo.git("config", "commit.gpgSign", "yes")
    repo.git("config", "gpg.program", "no-such-signer")
    with pytest.raises(SddError, match="can't sign") as raised:
        clone.require_committable()
    follow(raised.value.fix)
    clone.require_committable()


def test_markers_in_a_fixture_are_fine(shop, repo):
    fixture = "<<<<<<< HEAD\\na\\n=======\\nb\\n>>>>>>> main\\n>>>>>>> " + "a1" * 20
    shop.agent(f"write('fixture', '{fixture}')", meanwhile(repo, "other", ""))
    assert repo.sdd("deliver").code == 0


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="Git LFS is not installed")
def test_large_files_reach_the_remote_even_without_the_hook(shop, repo):
    repo.git("lfs", "install", "--skip-repo")
    shop.configure(checks=[python("assert open('big.bin').read() == 'Large'")])
    shop.share()
    repo.git("remote", "set-url", "origin", shop.remote.root.as_uri())
    shop.agent(WORK, "write('.gitattributes', '*.bin filter=lfs')", "write('big.bin', 'Large')")
    assert repo.sdd("deliver").code == 0
    assert "oid sha256" in shop.remote.git("show", "main:big.bin")
    assert shop.clone("other").read("big.bin") == "Large"
