"""A ticket's reproduction, run by `verify` and `deliver` on the base and on the work."""

import pytest
from conftest import LOANS, ticket
from delivering import FOLDER, files
from sandboxes import REPRO

from sdd.documents.runs import Experiment, reproduction_section

FIX = "edit('src/loans.py', '= 14', '= 7')"
FIXED = {"src/loans.py": LOANS.replace("= 14", "= 7")}


def reproducing(command="sh tests/repro.sh", files=REPRO):
    return "\n" + reproduction_section(Experiment(command=command, files=files, code=3))


def test_work_that_mends_the_fault_is_proved_and_merges(repo, shop, sandbox):
    shop.ticket("renew", more=reproducing())
    shop.agent(FIX)
    assert repo.sdd("deliver", "renew", "--json").json["outcome"] == "merged"
    (path,) = [path for path in files(repo) if path.endswith("verify-report.md")]
    report = repo.git("show", f"main:{path}")
    assert "**Proved.**" in report and ": exit code 3\n- On the work: exit code 0" in report
    assert "tests/repro.sh" in shop.brief and "tests/repro.sh" not in files(repo)


def test_work_on_which_it_still_fails_does_not_merge(repo, shop, sandbox):
    shop.ticket("renew", more=reproducing())
    shop.agent("write('tests/repro.sh', 'exit 0')")  # The ticket's own file counts.
    result = repo.sdd("deliver", "renew")
    assert result.code == 1 and "reproduction still fails on the work (exit code 3)" in result.err
    assert "too long" in result.out + result.err
    assert "too long" not in repo.git("show", f"sdd/renew:{FOLDER}/verify-report.md")
    assert "tests/repro.sh" not in files(repo)


def test_one_that_passes_on_the_base_needs_the_second_check(repo, shop, sandbox):
    shop.ticket("renew", more=reproducing("true"))
    result = repo.sdd("deliver", "renew", "--json").json
    assert "passes on the base too" in result["risks"][0] and "src/renew.py" not in files(repo)


def test_with_no_sandbox_it_is_never_run_and_needs_the_second_check(repo, shop, no_sandbox):
    shop.ticket("renew", more=reproducing(f"touch {shop.outside}/ran"))
    result = repo.sdd("deliver", "renew", "--json").json
    assert "No permissions to create new namespace" in result["risks"][0]
    assert "src/renew.py" not in files(repo) and not (shop.outside / "ran").exists()


def test_packages_that_the_setup_installs_serve_both_sides(repo, shop, sandbox):
    repo.commit({".gitignore": "node_modules/\n"})
    shop.configure(setup=["mkdir -p node_modules/a && touch node_modules/a/index.js"])
    command = "test -e node_modules/a/index.js || exit 9; sh tests/repro.sh"
    shop.ticket("renew", more=reproducing(command))
    shop.agent(FIX)
    assert ": exit code 3\n" in repo.sdd("deliver", "renew", "--json").json["detailed_report"]


@pytest.mark.parametrize("branch", ["main", "by-hand"])
def test_verify_undoes_all_of_the_work_for_the_base(repo, sandbox, branch):
    package = repo.at(repo.root / "package")
    command = "ls *.txt | xargs; test ! -e removed.txt -a -e added.txt && grep -q new edited.txt"
    on_base = "test $(cat edited.txt) = old -a -e removed.txt -a ! -e added.txt && exit 5"
    package.commit(
        {
            "edited.txt": "old",
            "removed.txt": "",
            "openspec/config.yaml": "sdd: {delivery: {checks: [git --version]}}",
            f"{FOLDER}/proposal.md": ticket() + reproducing(f"{on_base}; {command}", {}),
        }
    )
    repo.git("checkout", "-q", "-B", branch)
    package.commit({"edited.txt": "new"})
    assert package.sdd("verify", "renew", "--json").json["outcome"] == "failed"

    package.write({"added.txt": ""})
    (package.root / "removed.txt").unlink()
    status = repo.git("status", "--porcelain")
    result = package.sdd("verify", "renew", "--json").json
    assert result["outcome"] == "verified" and not result["risks"]
    assert ": exit code 5\n" in result["detailed_report"]
    assert repo.git("status", "--porcelain") == status


def test_one_that_can_not_be_read_proves_nothing(repo, shop):
    shop.ticket("renew", more=reproducing().replace(" v1 ", " v2 "))
    repo.write(FIXED)
    (risk,) = repo.sdd("verify", "renew", "--json").json["risks"]
    assert "format that this sdd doesn't know" in risk
