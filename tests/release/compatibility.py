"""Lists what would break a program that was written against a release. Additions never do."""

JSON_TYPES = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}


def broken_inputs(released, today):
    """Compare two descriptions from `surface`."""
    problems = []
    for owner, old_inputs in released.items():
        if owner not in today:
            problems.append(f"{owner} is gone")
            continue
        new_inputs = today[owner]
        for name, old in old_inputs.items():
            for problem in _narrowings(old, new_inputs.get(name)):
                problems.append(f"{owner}: {name} {problem}")
        for name, new in new_inputs.items():
            parent = name.rpartition(".")[0]
            inside_an_addition = parent and parent not in old_inputs
            if name not in old_inputs and new["required"] and not inside_an_addition:
                problems.append(f"{owner}: {name} is new and required")
    return problems


def _narrowings(old, new):
    if new is None:
        yield "is gone"
        return
    if new["required"] and not old["required"]:
        yield "is now required"
    for fact, value in old.get("same", {}).items():
        now = new.get("same", {}).get(fact)
        if now != value:
            yield f"changed its {fact} from {value!r} to {now!r}"
    for use in old.get("allows", []):
        if use not in new.get("allows", []):
            yield f"no longer allows {use}"
    if "choices" in new:
        for choice in old.get("choices", ["any value"]):
            if choice not in new["choices"]:
                yield f"no longer takes {choice}"
    for limit, value in new.get("limits", {}).items():
        if _is_tighter(limit, old.get("limits", {}).get(limit), value):
            yield f"has a tighter {limit}"


def _is_tighter(limit, old, new):
    if limit == "additionalProperties":
        return new is False and old is not False
    if old is None:
        return True
    if limit.startswith("min"):
        return new > old
    if limit.startswith("max"):
        return new < old
    return new != old


def shape(document):
    """The types found at each path of a JSON document, as in `$.changes[].name: string`."""
    found = {}
    for path, kind in _typed_paths("$", document):
        found.setdefault(path, set()).add(kind)
    return {path: " ".join(sorted(kinds)) for path, kinds in found.items()}


def _typed_paths(path, value):
    yield path, JSON_TYPES[type(value)]
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _typed_paths(f"{path}.{key}", inner)
    if isinstance(value, list):
        for inner in value:
            yield from _typed_paths(f"{path}[]", inner)


def broken_outputs(released, today):
    """Compare what two runs of one tour saw."""
    problems = []
    for step, old in released.items():
        new = today[step]
        for fact, value in old["same"].items():
            now = new["same"].get(fact)
            if now != value:
                problems.append(f"{step}: {fact} was {value!r} and is {now!r}")
        for path, kinds in old["shape"].items():
            now = new["shape"].get(path)
            if now is None:
                problems.append(f"{step}: {path} is gone")
            elif not set(now.split()) <= set(kinds.split()):
                problems.append(f"{step}: {path} was {kinds} and is {now}")
    return problems
