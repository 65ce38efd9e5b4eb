"""A ticket may not send its reader back to the talk, but may be about talk."""

import pytest
from scripts import READ, TICKET, explored, proposed

from sdd.exploring.pointing_back import pointer_back


@pytest.mark.parametrize(
    "text",
    [
        "Add renew()\nsee the exploration",
        "Add renew().\tAs we\ndiscussed, keep the fine.",
        "See exploration for the options.",
        "For details, see `openspec/changes/renew/exploration.md`.",
        "Use the way described in the exploration.",
        "Per the **exploration**, extend in place.",
        "Extend in place, as discussed.",
        "Twice at most (see the conversation above).",
        "Twice at most, per our earlier conversation.",
        "Keep the fine, as agreed in the discussion.",
        "See the conversation for why.",
        "See the exploration findings.",
        "As discussed use renew().",
        "Show the date, as discussed.",
    ],
)
def test_a_pointer_is_found(text):
    assert pointer_back(text)


@pytest.mark.parametrize(
    "text",
    [
        "Members can see the conversation.",
        "Staff see the conversation and its notes.",
        "One badge per conversation.",
        "See the conversation list on the home page.",
        "Agents refer to the conversation by its id.",
        "The avatar is the same as shown in the conversation.",
        "Players can see the exploration.",
        "Players see the exploration map, and earn one point per exploration.",
        "Fold long lines, as discussed in RFC 5545.",
        "A chair can mark an agenda item as discussed.",
        'The canned reply is "As we discussed, here it is."',
        "See the exploration of Mars.",
        "Users see the exploration on the map.",
        "See the conversation and reply to it.",
        "Hide items flagged as previously discussed.",
        "An item is archived as discussed.",
        "Patrons see the exploration report.",
    ],
)
def test_ordinary_words_are_no_pointer(text):
    assert pointer_back(text) == ""


def test_the_tickets_own_subject_is_no_pointer_unless_there_is_no_doubt():
    subject = "Unread badges src/chat/inbox.py"
    assert not pointer_back("Open the inbox; see the conversation.", subject)
    assert pointer_back("Use a badge; see the conversation above.", subject)
    assert pointer_back("Use a badge; see the exploration.", subject)


def test_a_ticket_for_a_chat_product_is_ready(repo, model):
    criterion = "Members can see the conversation history, with one unread badge per conversation"
    pointing = proposed(approach="Add it.\nSee the exploration.")
    model.will(READ, explored(), pointing, proposed(acceptance=[criterion]))
    assert repo.sdd("new", "renew-loans", "--json").json["outcome"] == "handed_off"
    assert '"See the exploration" points at' in model.told()


def test_a_ticket_that_keeps_its_words_is_ready_after_one_return(repo, model):
    insisting = proposed(acceptance=["Staff see the exploration report"])
    model.will(READ, explored(), insisting, insisting)
    assert repo.sdd("new", "renew-loans", "--json").json["outcome"] == "handed_off"


def test_an_editor_without_a_brief_gets_it_back_once_too(repo, editor):
    editor.explores(change="renew-loans")
    tickets = [TICKET | {"acceptance": ["Staff see the exploration report"]}]
    assert "again as it is" in editor.refused("submit_tickets", tickets=tickets)
    editor.gets("submit_tickets", tickets=tickets)
    assert "status: ready" in repo.read("openspec/changes/renew-loans/proposal.md")
