"""`sdd doctor`."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from sdd.cli.output import echo, fitted, print_json, say
from sdd.cli.parameters import directory_option, json_option

if TYPE_CHECKING:
    from sdd.editors.doctor import Diagnosis

_VALUE_AT = 18
_STATE_COLOURS = {"ok": "green", "missing": "yellow", "broken": "red"}


@click.command()
@directory_option
@json_option
def doctor(directory: str, as_json: bool) -> int:
    """Say what is in effect here, and what is missing.

    It covers the engine, model, store, sandbox, coding agent and editors, and exits 1 if one is
    broken.

    \b
    Example:
      sdd doctor
    """
    from sdd.editors.doctor import doctor

    diagnoses = doctor(directory=directory)
    if as_json:
        print_json({"checks": [asdict(diagnosis) for diagnosis in diagnoses]})
    else:
        _print_diagnoses(diagnoses)
    is_broken = any(diagnosis.state == "broken" for diagnosis in diagnoses)
    return 1 if is_broken else 0


def _print_diagnoses(diagnoses: list["Diagnosis"]) -> None:
    for diagnosis in diagnoses:
        label = "advice" if diagnosis.is_advice else diagnosis.state
        row = fitted(f"{label:8} {diagnosis.name:8} {diagnosis.value}", indent=_VALUE_AT)
        state = click.style(label, fg=_STATE_COLOURS.get(label))
        echo(state + row.removeprefix(label))
        if diagnosis.fix:
            say(" " * _VALUE_AT + diagnosis.fix)
