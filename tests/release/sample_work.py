"""Sound work on the small library, for recording and for replaying. Model-written samples."""

from messages import call
from scripts import AREA

CHANGE = "openspec/changes/renew-loans"
TOPIC = "let members renew a loan"
EDITORS = ("claude", "opencode", "gemini", "codex", "cursor", "vscode")

SCENARIO = {"title": "Once", "given": ["a loan"], "when": ["it is renewed"], "then": ["it is due"]}
RENEW = {
    "operation": "added",
    "name": "Renew",
    "statement": "The desk SHALL renew a loan.",
    "scenarios": [SCENARIO],
}
LONGER = {
    "operation": "modified",
    "name": "Borrow",
    "statement": "The desk SHALL lend a book for 28 days. It SHALL allow 3 at once.",
}
HOLDS = {
    "name": "holds",
    "purpose": "How members queue for a book that someone else has out on loan.",
    "requirements": [RENEW | {"name": "Hold", "statement": "The desk SHALL hold a book."}],
}
SPECS = {"capabilities": [{"name": "loans", "requirements": [RENEW, LONGER]}, HOLDS]}
DESIGN = {
    "context": "The due date is set once.",
    "decisions": [{"title": "In place", "choice": "Move it.", "alternatives": ["A new loan"]}],
    "areas": [AREA],
    "testing": ["Renew twice in tests/test_loans.py"],
    "migration": "Open loans keep their dates.",
    "risks": ["Fines use the due date."],
}
TASKS = {"groups": [{"title": "Rule", "tasks": [{"do": "Add renew().", "verify": "Run pytest"}]}]}
PLAN = (
    [call("submit_specs", **SPECS)],
    [call("read", path="src/loans.py")],
    [call("submit_design", **DESIGN)],
    [call("submit_tasks", **TASKS)],
)


def tick_tasks(repo, folder=CHANGE):
    tasks = repo.read(f"{folder}/tasks.md")
    repo.write({f"{folder}/tasks.md": tasks.replace("- [ ]", "- [x]")})


def succeed(repo, *args, stdin=""):
    """Run a command that must exit with 0, and return its JSON."""
    result = repo.sdd(*args, "--json", stdin=stdin)
    assert result.code == 0, result.out + result.err
    return result.json
