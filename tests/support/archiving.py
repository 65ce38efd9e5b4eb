"""What the tests of `sdd archive` share: changes to one spec, and the ways that it can end."""

from spec_texts import SPEC, borrow, change, files, requirement, section

import sdd

RENEW = requirement("Renew")
LONGER = change("longer", section("MODIFIED", borrow(days=28)))
MORE = change("more", section("MODIFIED", borrow(books=6)))
HOLDS = "openspec/specs/holds/spec.md"
PURPOSE = "## Purpose\nHow members queue for a book that someone else has out on loan.\n\n"


def findings(repo, level, *names):
    checked = sdd.check(*names, directory=repo.root)
    return [finding for finding in checked.findings if finding.level == level]


def problems(repo, name):
    return findings(repo, "error", name)


def archived(repo, name="c", *flags):
    """The spec after an archive, which the dry run behind `check` must have foreseen."""
    assert flags or not problems(repo, name)
    result = repo.sdd("archive", name, *flags)
    assert result.code == 0, result.err
    return repo.read(SPEC)


def refused(repo, name="c"):
    """The error of an archive that changed nothing, and that `check` foresaw."""
    before = files(repo)
    result = repo.sdd("archive", name, "--json")
    assert (result.code, files(repo)) == (1, before)
    assert result.json["error"]["code"] == problems(repo, name)[0].code
    return result.json["error"]


def record(repo, *names):
    """Record what these changes' deltas were written against. Returns the files written."""
    checked = sdd.check(*names, directory=repo.root, fix=True)
    return [line.partition(":")[0] for line in checked.fixed]
