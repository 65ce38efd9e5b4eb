"""What the scripted model says about the small library in `conftest`. Model-written samples."""

from messages import call

AREA = {"path": "src/loans.py", "action": "modify", "lines": ["8-11"], "why": "sets the due date"}
EXPLORATION = {
    "title": "Renew loans",
    "kind": "feature",
    "summary": "Loans can be renewed by moving the due date.",
    "current_state": "The due date is set once, at lending.",
    "areas": [AREA, {"path": "src/renewals.py", "action": "create", "why": "the renewal rule"}],
    "approaches": [
        {
            "name": "Extend in place",
            "description": "move the due date",
            "pros": ["small"],
            "cons": ["no history"],
            "effort": "Low",
        }
    ],
    "recommendation": "Extend in place.",
    "risks": ["Fines use the due date."],
    "dead_ends": [],
    "questions": [],
    "ready": True,
}
TICKET = {
    "name": "renew-loans",
    "title": "Renew loans",
    "problem": "Members cannot keep a book longer without returning it first.",
    "changes": ["Loans can be renewed"],
    "conclusion": "The due date is set in one place.",
    "approach": "Add renew() beside lend().",
    "areas": [AREA],
    "acceptance": ["Renewing adds 14 days"],
    "rejected": ["A new loan for each renewal: it loses the fine"],
}
READ = [call("read", path="src/loans.py")]


def explored(**changed):
    """A step that submits EXPLORATION, with these fields changed."""
    return [call("submit_exploration", **EXPLORATION | changed)]


def proposed(*others, **changed):
    """A step that submits TICKET with these fields changed, then a variant for each of `others`."""
    tickets = [TICKET | fields for fields in (changed, *others)]
    return [call("submit_tickets", tickets=tickets)]
