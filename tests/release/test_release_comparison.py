"""The comparison with a release lets every addition through, and no loss."""

import pytest
from compatibility import broken_inputs, broken_outputs, shape
from surface import an_input

MODE = an_input(choices=["adhoc", "team"], limits={"maxLength": 10}, same={"default": "adhoc"})
ROW = {"name": "renew", "tasks": [{"done": 1}]}


def input_problems(inputs):
    return broken_inputs({"deliver": {"mode": MODE}}, {"deliver": inputs, "undo": {}})


def output_problems(document, exit_code=0):
    released = {"list": {"same": {"exit_code": 0}, "shape": shape(ROW)}}
    today = {"list": {"same": {"exit_code": exit_code}, "shape": shape(document)}}
    return broken_outputs(released, today)


@pytest.mark.parametrize(
    "inputs",
    [
        {"mode": MODE, "quiet": an_input()},
        {"mode": MODE | {"choices": ["adhoc", "team", "pair"]}},
        {"mode": MODE | {"limits": {"maxLength": 20}}},
        {"mode": MODE, "links": an_input(), "links.url": an_input(required=True)},
    ],
)
def test_an_input_may_be_added_or_widened(inputs):
    assert input_problems(inputs) == []


@pytest.mark.parametrize(
    "inputs",
    [
        {"style": MODE},
        {"mode": MODE, "reason": an_input(required=True)},
        {"mode": MODE | {"required": True}},
        {"mode": MODE | {"choices": ["adhoc"]}},
        {"mode": MODE | {"limits": {"maxLength": 5}}},
        {"mode": MODE | {"same": {"default": "team"}}},
    ],
)
def test_an_input_may_not_be_lost_or_narrowed(inputs):
    assert len(input_problems(inputs)) == 1


def test_a_result_may_gain_keys_and_change_its_words():
    grown = {"name": "other", "tasks": [{"done": 2, "open": 0}], "age": 3}
    assert output_problems(grown) == []


def test_a_result_may_not_lose_a_key_or_change_a_type_or_a_code():
    assert output_problems(ROW | {"tasks": [{}]}) == ["list: $.tasks[].done is gone"]
    assert output_problems(ROW | {"name": None}) == ["list: $.name was string and is null"]
    assert output_problems(ROW, exit_code=1) == ["list: exit_code was 0 and is 1"]
