"""An override runs within limits, and one that is older than an entry doesn't hide it."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from types import SimpleNamespace

import pytest

from sdd import confinement
from sdd.errors import SddError
from sdd.render import Templates

ENDLESS = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
DOUBLING = (
    "{% set n = namespace(s='x') %}{% for a in range(64) %}{% set n.s = n.s ~ n.s %}{% endfor %}"
)


def overriding(files):
    return Templates({f"openspec/templates/{name}": text for name, text in files.items()}.get)


def test_an_endless_override_stops_the_command_with_a_message(repo, monkeypatch):
    monkeypatch.setattr(confinement, "SECONDS", 0.3)
    repo.commit({"openspec/templates/documents/exploration.md": ENDLESS})
    error = repo.sdd("explore", "renew loans", "--engine", "survey", "--json").json["error"]
    assert error["code"] == "template-broken"
    assert error["message"] == (
        "openspec/templates/documents/exploration.md: "
        "The template can't be rendered: it takes more than 0.3 seconds."
    )


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ('{{ "x" * 10**10 }}', "memory"),
        ('{{ "%999999999d" % 1 }}', "memory"),
        (DOUBLING, "memory"),
        ('{{ "x" * 3000000 }}', "2,000,000 characters"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "recursion"),
        ('{% include "prompts/role.md" %}', "recursion"),
        ('{% include "absent.md" %}', "no template absent.md"),
    ],
)
def test_an_included_override_is_bounded_in_any_thread_and_is_the_one_blamed(source, cause):
    templates = overriding({"prompts/explorer.md": source})
    values = {"role": "explorer", "language": "", "rules": []}
    with ThreadPoolExecutor() as thread, pytest.raises(SddError, match=cause) as raised:
        thread.submit(templates.render, "prompts/role.md", **values).result()
    assert raised.value.path == "openspec/templates/prompts/explorer.md"


def test_compiling_is_bounded_too_and_the_next_override_still_renders(monkeypatch):
    templates = overriding({"a.md": "{{ 2 ** (10**10) }}", "b.md": "{{ word }}!"})
    with monkeypatch.context() as patch, pytest.raises(SddError, match=r"seconds|memory"):
        patch.setattr(confinement, "SECONDS", 0.3)
        templates.load("a.md")
    assert templates.render("b.md", word="fine") == "fine!\n"


def test_an_override_gets_live_objects_less_the_parts_that_cannot_be_copied():
    job = SimpleNamespace(lock=Lock(), tell=lambda: 1, keys={"a": 1}.keys(), m=re.search("b", "ab"))
    templates = overriding(
        {"a.md": "{{ job.keys | join }}{{ job.m[0] }}", "b.md": "{{ job.lock }}"}
    )
    assert templates.render("a.md", job=job) == "ab\n"
    with pytest.raises(SddError, match="can't use a lock"):
        templates.render("b.md", job=job)


def test_a_packaged_template_starts_no_process(monkeypatch):
    monkeypatch.setattr(confinement, "render", None)
    templates = overriding({"prompts/proposer.md": ENDLESS})
    assert templates.render("prompts/role.md", role="explorer", language="", rules=[])


OLDER = '{% if tool == "read" %}Peruse.{% else %}Give {{ tool[7:] or tool }}.{% endif %}'


@pytest.mark.parametrize(
    ("source", "tool", "start"),
    [
        (OLDER, "read", "Peruse."),
        (OLDER, "submit_revision", "Give revision."),
        (OLDER.replace("[7:] or tool", ""), "history", "Commits that touched"),
        ('{% if tool == "read" %}Peruse.{% endif %}', "submit_specs", "Hand in your specs"),
        ('{% if tool == "read" %}Peruse.{% endif %}Be brief.', "list", "List the files"),
        ('{% set t = {"read": "Peruse."} %}{{ t[tool] }}', "read", "Peruse."),
        ("Use {{ tool }}.", "read", "Use read."),
        ("", "read", "Read a file"),
    ],
)
def test_an_entry_that_an_override_does_not_know_has_the_packaged_text(source, tool, start):
    templates = overriding({"prompts/tools.md": source})
    assert templates.entry("prompts/tools.md", "tool", tool).startswith(start)
