"""Print the command reference: `python3 dev.py python docs/make_commands.py > docs/commands.md`."""

import click

from sdd.cli.main import cli

HEAD = """# Commands

Generated from `--help` by `docs/make_commands.py`. `sdd-explore`, `sdd-new` and `sdd-propose` are
the same as `sdd explore`, `sdd new` and `sdd propose`. Exit codes and JSON are in
[formats](formats.md#output).
"""


def reference() -> str:
    top = click.Context(cli, info_name="sdd", terminal_width=88, **cli.context_settings)
    parts = [HEAD]
    for name in cli.list_commands(top):
        command = cli.get_command(top, name)
        usage = command.get_help(command.context_class(command, top, info_name=name))
        parts.append(f"## sdd {name}\n\n```text\n{usage}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    print(reference(), end="")
