"""The files that `sdd init` writes are no part of a survey."""

from sdd.codebase.kinds import is_setup
from sdd.editors.catalog import EDITORS
from sdd.editors.install import init


def test_nothing_that_init_writes_is_found_or_named(repo):
    source = "https://example.com/sdd.git"
    steps = init(directory=repo.root, editors=list(EDITORS), ci="github", source=source)
    written = [step.path for step in steps if step.action == "created"]
    assert [path for path in written if not is_setup(path)] == ["openspec/config.yaml"]
    repo.write({".claude/skills/ours/SKILL.md": "Revise the sdd ticket.\n"})
    repo.commit()
    result = repo.sdd("survey", "sdd mcp command: revise the ticket")
    assert ".claude/skills/ours/SKILL.md" in result.out
    assert [path for path in written if path in result.out + result.err] == []


def test_every_settings_file_of_the_catalog_counts():
    for editor in EDITORS.values():
        assert all(map(is_setup, editor.settings_paths)), editor.title
