"""A project that copied a release's templates as overrides keeps working, and they are used."""

import overrides
import pytest
import scenes
from delivering import shop_fixture  # noqa: F401
from recordings import release_fixture  # noqa: F401

SHOWN_BY = {
    scenes.exploring_again_under_challenge: [
        "documents/areas.md",
        "documents/exploration.md",
        "documents/proposal.md",
        "prompts/challenger-brief.md",
        "prompts/challenger.md",
        "prompts/cited.md",
        "prompts/explorer-brief.md",
        "prompts/explorer.md",
        "prompts/objections.md",
        "prompts/orientation.md",
        "prompts/role.md",
        "prompts/survey.md",
        "prompts/tools.md",
    ],
    scenes.correcting_the_model: ["prompts/notices.md"],
    scenes.talking_and_resuming: ["prompts/proposer-brief.md", "prompts/proposer.md"],
    scenes.drafting_with_no_model: ["documents/draft.md", "documents/surveyed.md"],
    scenes.planning_reviewing_and_archiving: [
        "documents/delta.md",
        "documents/design.md",
        "documents/review.md",
        "documents/spec.md",
        "documents/tasks.md",
        "prompts/design-planner.md",
        "prompts/planner-brief.md",
        "prompts/specs-planner.md",
        "prompts/tasks-planner.md",
    ],
    scenes.delivering_as_a_team: [
        "documents/second-check.md",
        "documents/verify-report.md",
        "prompts/assessor.md",
        "prompts/change-documents.md",
        "prompts/developer-brief.md",
        "prompts/reviewer-brief.md",
        "prompts/reviewer.md",
    ],
    scenes.mending_a_failed_delivery: ["documents/check-results.md"],
    scenes.refusing_work_that_edits_its_ticket: ["documents/deliveries.md"],
    scenes.setting_editors_up: [
        "editors/agent.md",
        "editors/command.md",
        "editors/command.toml",
        "editors/commands.yaml",
        "editors/config.yaml",
        "editors/github.yml",
        "editors/skill.md",
    ],
    scenes.working_in_an_editor: ["editors/brief.md", "editors/notices.md"],
}


@pytest.mark.parametrize("scene", SHOWN_BY)
def test_the_overrides_render(release, shop, model, scene):
    overrides.install(release, shop.repo)
    seen = scene(shop, model)
    for name in SHOWN_BY[scene]:
        if release.has(f"templates/{name}"):
            assert overrides.was_used(name, [seen, model.requests]), name


def test_every_template_is_shown_by_a_scene(release):
    shown = set()
    for names in SHOWN_BY.values():
        shown.update(names)
    assert set(release.templates()) <= shown
