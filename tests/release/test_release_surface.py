"""A program that was written against a release keeps working: nothing it uses goes or narrows."""

import pkgutil

import pytest
import surface
from compatibility import broken_inputs, broken_outputs
from delivering import shop_fixture  # noqa: F401
from recordings import HERE, RELEASES, release_fixture  # noqa: F401
from stdio_editor import open_editor
from tours import TOURS

CHECKOUT = HERE.parent.parent


def test_the_first_release_is_recorded():
    """With no recording, the tests in this folder would be skipped."""
    assert "911b712" in RELEASES


def test_every_command_and_flag_is_still_taken(release):
    assert broken_inputs(release.load("commands"), surface.commands()) == []


def test_every_python_name_and_parameter_is_still_taken(release):
    assert broken_inputs(release.load("python"), surface.python_api()) == []


def test_the_entry_points_the_action_and_the_hooks_remain(release):
    assert broken_inputs(release.load("integrations"), surface.integrations(CHECKOUT)) == []


def test_every_entry_point_names_a_function(release):
    for name, described in release.load("integrations").items():
        if name.startswith("entry point"):
            target = described["target"]["same"]["value"]
            assert callable(pkgutil.resolve_name(target)), name


def test_every_mcp_tool_and_field_is_still_taken(release, repo):
    released = surface.tool_inputs(release.load("tools"))
    with open_editor(repo) as editor:
        today = surface.tool_inputs(editor.tools())
    assert broken_inputs(released, today) == []


@pytest.mark.parametrize("tour", TOURS)
def test_results_keep_their_keys_types_and_codes(release, shop, model, tour):
    if not release.has(f"outputs/{tour}.json"):
        pytest.skip("The tour is newer than this release.")
    released = release.load(f"outputs/{tour}")
    today = TOURS[tour](shop, model)
    assert broken_outputs(released, today) == []


def test_no_recorded_tour_is_dropped(release):
    for file in release.folder.glob("outputs/*.json"):
        assert file.stem in TOURS
