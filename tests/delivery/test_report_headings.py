"""At a terminal, each line of a verification report stands under its own heading."""

from delivering import FOLDER, python
from terminals import shown


def test_the_criteria_and_the_tasks_are_not_among_the_checks(shop, repo):
    shop.configure(checks=[python("raise SystemExit(1)")])
    repo.commit({f"{FOLDER}/tasks.md": "- [x] 1.1 Renew\n"})
    repo.sdd("apply", "renew")
    repo.write({"src/renew.py": "DAYS = 14\n"})
    rows = [row.strip() for row in shown(repo, "verify").rows if row.strip()]
    assert rows[rows.index("Acceptance Criteria") + 1].startswith("Nobody compared the diff")
    assert rows[rows.index("Tasks") + 1].startswith("1 of 1 are ticked")
