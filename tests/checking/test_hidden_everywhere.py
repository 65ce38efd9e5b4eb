"""What is excluded or withheld stays so from every root, and in every suggestion."""

import pytest

from sdd.agents.reader import Reader
from sdd.codebase.secret_names import is_secret
from sdd.errors import SddError
from sdd.project.change import is_exploration
from sdd.project.project import Project


def visible(root, paths):
    return [path for path in paths if path in Project.find(root).codebase.files()]


def test_a_package_hides_a_path_outside_itself_from_other_roots(repo):
    config = "sdd:\n  exclude: [other/private/, '*.sql', docs/, '!other/private/ok.txt']\n"
    shown = ["other/a.sql", "docs/a.md", "other/b.txt"]
    hidden = ["other/private/a.txt", "pkg/docs/a.md"]
    repo.write(dict.fromkeys(["openspec/config.yaml", "other/openspec/config.yaml"], ""))
    repo.commit(dict.fromkeys(shown + hidden, "text"))
    repo.write({"pkg/openspec/config.yaml": config})
    assert visible(repo.root, shown + hidden) == shown
    assert visible(repo.root / "other", ["private/a.txt", "b.txt"]) == ["b.txt"]
    assert Project.find(repo.root / "pkg").codebase.hidden("/other/private/a.txt")


def test_a_pattern_with_a_plain_meaning_hides_that(repo):
    config = "sdd:\n  exclude: [.sql, .gradle, '*.{csv}', <rootDir>/x, '${workspaceFolder}/y']\n"
    shown = ["build.gradle", "a/x/b.txt", "sql.py"]
    hidden = ["a/dump.sql", "a/b.csv", "x/b.txt", "y/b.txt"]
    repo.commit(dict.fromkeys(shown + hidden, "text") | {"openspec/config.yaml": config})
    assert visible(repo.root, shown + hidden) == shown


def test_scripts_tokens_and_folders_of_secrets_are_secret():
    hidden = """
        env.prod.sh secrets.sh secrets.sh.bak _env token.json access_token.json local.settings.json
        secrets/db.txt deploy/secrets/prod/db_password secrets/db.txt.bak gh_token.txt
    """
    shown = """
        env.sh rotate-secrets.sh _env.py tokens.json token.py settings.json secrets/store.go
        secrets/package.json secrets/Makefile secrets/db.example.txt secrets/.gitkeep
    """
    assert list(filter(is_secret, (hidden + shown).split())) == hidden.split()


@pytest.mark.parametrize("path", ["exploration.md", "openspec/changes/c/exploraton.md"])
def test_a_withheld_file_is_never_suggested(repo, path):
    repo.commit({"openspec/changes/c/exploration.md": "text"})
    with pytest.raises(SddError) as refusal:
        Reader(Project.find(repo.root), withheld=is_exploration).find(path)
    assert "exploration.md" not in refusal.value.fix
