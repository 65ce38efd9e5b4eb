"""Describes what the installed sdd accepts, in plain values that can be stored and compared.

A command, a tool, a function and the action are each described as their inputs, by name.
"""

import inspect
import tomllib

import click
import yaml

import sdd
import sdd.cli.main

LIMITS = (
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "pattern",
    "additionalProperties",
)


def an_input(*, required=False, same=None, allows=(), choices=None, limits=None):
    """`same` may never change. `allows` and `choices` may grow, and `limits` may loosen."""
    described = {"required": required}
    details = {"same": same, "allows": list(allows), "choices": choices, "limits": limits}
    for key, value in details.items():
        if value:
            described[key] = value
    return described


def commands():
    """Each command's arguments, by position, and its flags, under each of their spellings."""
    groups = [value for value in vars(sdd.cli.main).values() if isinstance(value, click.Group)]
    assert len(groups) == 1, "sdd.cli.main should hold the program's click group"
    return _command_tree("sdd", groups[0], parent=None)


def _command_tree(path, command, parent):
    context = click.Context(command, parent=parent, **command.context_settings)
    inputs = {}
    position = 0
    for parameter in command.get_params(context):
        if isinstance(parameter, click.Argument):
            position += 1
            spellings = [f"argument {position}"]
        else:
            spellings = parameter.opts + parameter.secondary_opts
        for spelling in spellings:
            inputs[spelling] = _click_input(parameter)

    tree = {path: inputs}
    if isinstance(command, click.Group):
        for name in command.list_commands(context):  # Commands are loaded only when asked for.
            tree |= _command_tree(f"{path} {name}", command.get_command(context, name), context)
    return tree


def _click_input(parameter):
    info = parameter.to_info_dict()
    kind = info["type"]
    if info.get("is_flag"):
        takes = "nothing"
    elif isinstance(parameter.type, click.types.IntParamType):
        takes = "integer"
    else:
        takes = "text"

    allows = []
    if parameter.multiple or parameter.nargs == -1:
        allows.append("several values")
    if "choices" in kind and not kind["case_sensitive"]:
        allows.append("any case")

    limits = {}
    for bound, limit in (("min", "minimum"), ("max", "maximum")):
        if kind.get(bound) is not None:
            limits[limit] = kind[bound]

    # Nobody at a shell can tell a default of None from one of "" or False.
    same = {"takes": takes, "default": info["default"] or None}
    choices = list(kind.get("choices", ()))
    return an_input(
        required=parameter.required, same=same, allows=allows, choices=choices, limits=limits
    )


def tool_inputs(tools):
    """Each MCP tool's fields, at any depth, by paths such as `input.areas.[].path`."""
    described = {}
    for tool in tools:
        schema = tool["inputSchema"]
        described[tool["name"]] = _schema_inputs("input", schema, schema, required=True)
    return described


def _schema_inputs(path, schema, whole, required):
    if "$ref" in schema:
        schema = whole["$defs"][schema["$ref"].rpartition("/")[2]] | schema
    types = [option.get("type") for option in schema.get("anyOf", [schema])]
    limits = {key: schema[key] for key in LIMITS if key in schema}
    same = {}
    if "default" in schema:
        same["default"] = schema["default"]
    choices = schema.get("enum")
    inputs = {
        path: an_input(required=required, same=same, allows=types, choices=choices, limits=limits)
    }
    for name, field in schema.get("properties", {}).items():
        needed = name in schema.get("required", [])
        inputs |= _schema_inputs(f"{path}.{name}", field, whole, needed)
    if "items" in schema:
        inputs |= _schema_inputs(f"{path}.[]", schema["items"], whole, required=False)
    return inputs


def python_api():
    """The parameters of every public function and class, and of the classes' public methods."""
    described = {}
    for name in sdd.__all__:
        value = getattr(sdd, name)
        if not callable(value):
            described[name] = {}
            continue
        described[name] = _parameters(value)
        if inspect.isclass(value):
            for method_name, method in inspect.getmembers(value, inspect.isfunction):
                if not method_name.startswith("_"):
                    described[f"{name}.{method_name}"] = _parameters(method)
    return described


def _parameters(function):
    inputs = {}
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        allows = []
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            allows.append(f"position {position}")
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            allows.append("keyword")

        if parameter.kind is parameter.VAR_POSITIONAL:
            inputs["*"] = an_input(allows=[f"positions from {position}"])
        elif parameter.kind is parameter.VAR_KEYWORD:
            inputs["**"] = an_input()
        elif parameter.default is parameter.empty:
            inputs[parameter.name] = an_input(required=True, allows=allows)
        else:
            same = {"default": repr(parameter.default)}
            inputs[parameter.name] = an_input(same=same, allows=allows)
    return inputs


def integrations(checkout):
    """The entry points, the GitHub action and the pre-commit hooks of a checkout."""
    described = {}
    project = tomllib.loads((checkout / "pyproject.toml").read_text("utf-8"))["project"]
    for name, target in project["scripts"].items():
        described[f"entry point {name}"] = {"target": an_input(same={"value": target})}

    action = yaml.safe_load((checkout / "action.yml").read_bytes())
    described["action"] = {}
    for name, given in action["inputs"].items():
        same = {"default": given.get("default")}
        described["action"][name] = an_input(required=given.get("required", False), same=same)

    for hook in yaml.safe_load((checkout / ".pre-commit-hooks.yaml").read_bytes()):
        described[f"hook {hook['id']}"] = {"entry": an_input(same={"value": hook["entry"]})}
    return described
