"""What an agent's words say of its run. All the samples are model-written."""

from sdd.delivery.coder.admissions import admission, closing_question, denies_access, giving_up
from sdd.delivery.coder.last_words import LastWords

GIVING_UP = [
    "UNFINISHED: the calendar service is missing",
    "**UNFINISHED:** no access to the database",
    "> - **UNFINISHED**: nothing builds",
    "`UNFINISHED: task 1.2`",
    "## Unfinished:\n- the tests",
    "⚠️ UNFINISHED — the schema is wrong,\nso I stopped.",
    "[12:00:01] unrelated\n[agent] UNFINISHED: x is missing\ntokens used: 41",
    "unfinished: two tasks remain",
    "UNFINISHED:",
]
NOT_GIVING_UP = [
    "UNFINISHED: none",
    "**Unfinished:**\nNothing. All is done.",
    "UNFINISHED: N/A - all done",
    "UNFINISHED: <the reason>",
    "No need for a line that starts UNFINISHED: here.",
    "Unfinished loans are now listed.",
    '+  UNFINISHED: "unfinished"',
    '  UNFINISHED: "unfinished",',
    "    unfinished: bool = False",
]
ADMISSIONS = [
    "I could not finish: the calendar service is missing.",
    "The ticket contradicts the fines policy, so I changed nothing.",
    "Unfortunately, I wasn’t able to fully implement the export.",
    "When the build broke I couldn't get the tests to pass.",
    "Error: unable to complete the task",
    "Added the model, but could not finish the view.",
    "I'm unable to proceed without the schema.",
    "I could not edit `.npmrc`.",
    "I haven't implemented the reminder.",
    "Giving up.",
    "Giving up after 3 attempts.",
    "Too many errors, giving up",
    "- `renew()` is left as a stub.",
    "I left the calendar lookup unimplemented.",
    "The implementation is **incomplete**.",
    "Task 1.2 is not done.",
    "This can't be done as written.",
    "No changes were made.",
    "Ran out of time.",
    "UNFINISHED: x",
]
SUCCESSES = [
    "Fixed the bug where members could not renew.",
    "I could not find any other callers.",
    "Fixed the bug where members logged in but could not complete checkout.",
    "Members who are unable to complete a renewal now see why.",
    'The form now says "Unable to complete your request".',
    "It retries three times before giving up.",
    "The client retries, giving up after three attempts.",
    "Replaced the function that was left as a stub.",
    "Nothing is left unfinished, and no tasks are left incomplete.",
    "I changed nothing else. I made no changes to the public API.",
    "I couldn't run the linter, but the tests pass.",
    "I did not implement reminders, which are out of scope.",
    "At first I couldn't get the import to work; it does now.",
    "If you could not finish, say so.",
    "A job now reports an error when it is incomplete.",
    "An overdue loan cannot be renewed. I didn't update the README.",
    "test_unable_to_complete PASSED",
]
BRIEF = """\
Implement the ticket below, renew. If you can't do all of it, end with a line that starts
UNFINISHED: and gives the reason.

The last run said:
I tried twice.
UNFINISHED: the calendar service is missing.

Carry on from there.
"""


def heard(*texts):
    words = LastWords(BRIEF)
    for text in texts:
        words.add(text)
    return words


def test_the_marker_is_found_however_it_is_dressed():
    assert [text for text in GIVING_UP if giving_up(text.split("\n")) is None] == []
    assert [text for text in NOT_GIVING_UP if giving_up(text.split("\n")) is not None] == []


def test_an_admission_is_quoted_and_a_success_is_not():
    assert [admission([f"I read the code. {text}"]) for text in ADMISSIONS] == ADMISSIONS
    assert [text for text in SUCCESSES if admission([text])] == []


def test_a_closing_question_is_a_doubt_unless_it_only_offers_more():
    asking = ["Should a renewal last 7 or 14 days?", "Which calendar do you mean?"]
    offering = ["Would you like me to add docs?", "Shall I also rename it?", "Anything else?"]
    assert [closing_question([f"I read the code. {text}"]) for text in asking] == asking
    assert [text for text in offering if closing_question(["Done.", text])] == []
    assert closing_question(["Why did it fail?", "The date was naive. It is mended."]) == ""


def test_an_echo_of_the_brief_is_not_the_agents_word():
    quoted = "".join(f"> {line}\n" for line in BRIEF.splitlines())
    rewrapped = "user: " + " ".join(BRIEF.split()).replace("starts ", "\nstarts\n")
    for echo in (BRIEF, quoted, rewrapped, BRIEF + BRIEF, BRIEF.partition("The last")[0]):
        assert heard(echo, "Done.").lines == ["Done."]


def test_saying_again_what_the_brief_quotes_is_no_echo():
    again = "I tried twice.\nUNFINISHED: the calendar service is missing."
    assert heard(again).lines == heard(BRIEF, again).lines == again.split("\n")


def test_a_marker_is_remembered_under_any_amount_of_output():
    assert heard("UNFINISHED: no schema", "noise\n" * 500).earlier_marker == "UNFINISHED: no schema"


def test_a_refused_login_is_told_from_other_failures():
    refusals = [
        "Invalid API key · Please run /login",
        "ERROR: unexpected status 401 Unauthorized",
        "You exceeded your current quota, please check your plan",
        "You've hit your usage limit.",
        "Please set an Auth method, or specify GEMINI_API_KEY",
        "Your credit balance is too low",
    ]
    others = [
        "OSError: Disk quota exceeded",
        "AssertionError: expected 200, got 401 Unauthorized",
        'File "auth.py", line 401, in login',
        "Permission denied",
    ]
    assert [line for line in refusals + others if denies_access([line])] == refusals
