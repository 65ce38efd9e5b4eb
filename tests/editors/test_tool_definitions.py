"""Every conversation pays for the tools, and their hints decide when a client stops to ask."""

import json

MAX_BYTES = 10_000


def listed(editor):
    tools = editor.tools().values()
    return [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools]


def test_the_definitions_stay_under_ten_kilobytes(editor):
    tools = listed(editor)
    assert len(json.dumps(tools, separators=(",", ":")).encode()) < MAX_BYTES
    for tool in tools:
        del tool["annotations"]  # They are for the client. The rest may reach a model with spaces.
    assert len(json.dumps(tools).encode()) < MAX_BYTES


def test_only_a_revision_is_destructive_and_no_report_leaves_the_project(editor):
    for tool in listed(editor):
        name = tool["name"]
        hints = {"readOnlyHint": True}
        if name.startswith("submit_"):
            hints = {"destructiveHint": name == "submit_revision", "openWorldHint": False}
        assert tool["annotations"] == hints, name
