"""A formatter's quotes and indentation leave a pin as it was."""

import pytest
from conftest import ticket

import sdd
from sdd.backlog.locating import locate
from sdd.documents.pins import Pin, Pins, link
from sdd.documents.span import Span

CODE = "def renew(loan):\n  if loan.late:\n    log('$late')\n    stop()\n"


@pytest.mark.parametrize(
    ("path", "after", "state"),
    [
        ("a.py", CODE.replace("'", '"').replace("  ", "    "), "unchanged"),
        ("a.go", "import os\n" + CODE.replace("  ", "\t"), "moved"),
        ("a.py", CODE.replace("    stop", "  stop"), "changed"),
        ("a.php", CODE.replace("'", '"'), "changed"),
        ("a.sh", CODE.replace("'", '"'), "changed"),
    ],
)
def test_only_a_change_of_meaning_changes_a_pin(path, after, state):
    before = CODE.splitlines()
    pin = Pin.of(path, Span(2, 4), before)
    assert locate(pin, after.splitlines(), before)[0] == state


def test_mending_another_pin_keeps_the_evidence(repo):
    repo.commit({"a.py": CODE, "b.py": CODE})
    cited = tuple(Pin.of(path, Span(2, 4), CODE.splitlines()) for path in ("a.py", "b.py"))
    links = " ".join(link("", pin.path, pin.span) for pin in cited)
    comment = Pins(repo.git("rev-parse", "HEAD"), cited).comment()
    repo.write({"openspec/changes/c/proposal.md": f"{ticket()}\n{links}\n\n{comment}\n"})
    repo.commit({"a.py": CODE.replace("'", '"'), "b.py": f"import os\n{CODE}"})
    assert len(sdd.check(directory=repo.root, fix=True).fixed) == 1
    assert not sdd.check(directory=repo.root).findings
