"""A failed delivery says each thing once."""

import re
from pathlib import Path

from delivering import WORK, meanwhile, python, worktree
from terminals import shown

from sdd.cli.wrapping import wrapped_line


def test_a_failed_check_is_named_as_it_runs_and_in_the_error(shop, repo):
    shop.configure(
        checks=["git --version", python("marker = 1; print(6 * 7); raise SystemExit(1)")]
    )
    text = "".join(shown(repo, "deliver").rows)
    before, _, error = text.partition("error:")
    report = before.partition("Failed.")[2]
    assert "marker" not in report and "42" in report and "git --version" in report
    assert error.count("marker") == 1


def test_a_conflict_names_the_worktree_once(shop, repo):
    shop.agent(WORK, meanwhile(repo, "src/renew.py", "DAYS = 7\n"))
    assert repo.sdd("deliver").code == 1
    shop.agent("pass")
    error = repo.sdd("deliver", "--resume", "--json").json["error"]
    assert error["code"] == "conflict" and error["fix"].count(str(worktree(repo).root)) == 1


def test_a_path_too_long_for_the_indent_starts_at_the_margin():
    path = "/" + "w" * 35
    rows = wrapped_line(f"  fix: Look in {path} and resume.", 40)
    assert rows == ["  fix: Look in", path, "       and resume."]


def test_a_terminal_gets_a_short_tail_with_long_lines_cut_and_the_log(shop, repo):
    noisy = python("[print('row', n, 'word ' * 40) for n in range(99)]; raise SystemExit(1)")
    shop.configure(checks=[noisy])
    rows = shown(repo, "deliver").rows
    output = [line for line in rows if "word word" in line]
    assert [line.split()[1] for line in output] == [str(number) for number in range(84, 99)]
    assert all(line.endswith("…") and len(line) <= 80 for line in output)
    log = re.search(r"\S+\.checks\.log", "\n".join(rows))[0]
    assert len(Path(log).read_text().splitlines()) == 99


def test_a_long_command_leaves_room_on_the_board_for_how_it_ended(shop, repo):
    check = python(f"exit(1) # {'long ' * 40}")
    shop.configure(checks=[check])
    assert check in repo.sdd("deliver").err
    assert "…` failed with exit code 1." in " ".join(repo.sdd("list").out.split())
