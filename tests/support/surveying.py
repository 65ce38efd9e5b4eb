"""What the tests of the survey share."""

RENEWALS = "def renew(loan):\n    return extend(loan)\n"


def found(repo, topic, section="files"):
    """The survey's hits by path, best first."""
    result = repo.sdd("survey", "--json", "--", topic)
    assert result.code == 0, result.out
    return {item["path"]: item for item in result.json[section]}


def first(repo, topic, section="files"):
    return next(iter(found(repo, topic, section)))
