"""A failed claim's note starts with what went wrong."""

from delivering import FOLDER, SPEC, WORK, meanwhile, row

MAIN_SPEC = "openspec/specs/access/spec.md"


def test_a_clash_is_noted_without_the_path_of_its_delta(shop, repo):
    spec = "# access\n\n## Purpose\nAccess.\n\n" + SPEC.format("guests").replace("ADDED ", "")
    delta = SPEC.format("guests").replace("ADDED", "MODIFIED").replace("allow", "refuse")
    repo.commit({MAIN_SPEC: spec})
    repo.commit({f"{FOLDER}/specs/access/spec.md": delta})
    shop.agent(WORK, meanwhile(repo, MAIN_SPEC, spec.replace("allow", "count")))
    assert f"{FOLDER}/specs/access/spec.md:3: " in repo.sdd("deliver").err
    assert "its delivery failed. This change and another both" in row(repo)["reason"]
