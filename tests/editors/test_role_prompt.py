"""What every role is told."""


def test_a_role_is_asked_for_backticks_around_code(editor):
    assert "put code in backticks" in editor.gets("brief", role="explorer", topic="due date")
