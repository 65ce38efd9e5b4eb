"""What is meant to be hidden is hidden, or `sdd check` says that it isn't."""

import sdd
from sdd.codebase.secret_names import is_secret


def test_check_notes_a_pattern_that_matches_nothing(repo):
    config = "sdd:\n  exclude:\n    - private/\n    - '*.sqll'\n"
    repo.commit({"openspec/config.yaml": config, "private/a.txt": "a", "db/dump.sql": "b"})
    (finding,) = sdd.check(directory=repo.root).findings
    assert (finding.level, finding.code, finding.line) == ("note", "pattern-unmatched", 4)


def test_a_package_pattern_written_from_the_top_hides_from_the_top_too(repo):
    repo.write({"openspec/config.yaml": "", "pkg/dumps/a.txt": "zebra", "pkg/b.txt": "zebra"})
    repo.commit({"pkg/openspec/config.yaml": "sdd:\n  exclude: [pkg/dumps/]\n"})
    shown = repo.sdd("survey", "zebra").out
    assert "pkg/b.txt" in shown and "a.txt" not in shown


def test_a_secret_stays_secret_under_any_suffix_or_spelling():
    names = """
        secrets.yaml.dec secrets.yaml.rej credentials.json.backup-before-migration appSecrets.json
        .secrets.yaml.un~ deploy_key github_rsa prod.kubeconfig kubeconfig.yaml htpasswd .my.cnf
        app-firebase-adminsdk-abc12.json .ssh-work/config .secrets/db .envs/.production/.django
    """
    assert [name for name in names.split() if not is_secret(name)] == []


def test_source_that_is_named_alike_is_shown():
    names = "secrets.json.ts useSecrets.ts ExternalSecret.yaml kubeconfig.go test_rsa.py envs/a.py"
    assert [name for name in names.split() if is_secret(name)] == []
