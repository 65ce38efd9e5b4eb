"""What the developer is asked to link."""

from spec_texts import HEAD, SPEC, requirement


def test_the_brief_asks_for_links_to_the_values_that_a_requirement_states(shop, repo):
    repo.commit({SPEC: HEAD + requirement("Borrow")})
    brief = repo.sdd("apply", "renew").out
    assert "any constant or default whose value the requirement states" in brief
