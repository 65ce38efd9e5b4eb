"""How many definitions get another hash when a real formatter rewrites their files.

python benchmarks/link_formatters.py CHECKOUT '*.py' ruff format --line-length 50
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from sdd.codebase.syntax.fingerprint import excerpt_from, excerpt_of
from sdd.codebase.syntax.outlined import OutlinedFile


def forms_in(path: Path) -> dict[tuple[str, ...], str]:
    """Of each definition at the top or right inside one, and of the whole file."""
    file = OutlinedFile(path.name, path.read_text(encoding="utf-8"))
    by_name = {}
    for definition in file.definitions:
        if len(definition.ancestors()) < 2:
            by_name.setdefault(definition.names, []).append(definition)
    forms = {names: excerpt_from(file, same).form for names, same in by_name.items()}
    return {**forms, (): excerpt_of(file, "").form}


def first_difference(old: str, new: str) -> str:
    pairs = enumerate(zip(old, new, strict=False))
    place = next((index for index, (ours, theirs) in pairs if ours != theirs), 0)
    legible = str.maketrans("\x1f\x02\x03", " ‹›")
    shown = [form[max(0, place - 30) : place + 110].translate(legible) for form in (old, new)]
    return f"\n    {shown[0]!r}\n    {shown[1]!r}"


def main(checkout: str, pattern: str, *command: str) -> None:
    listing = subprocess.check_output(["git", "-C", checkout, "ls-files", pattern], text=True)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in listing.splitlines()]
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(Path(checkout, path.relative_to(folder)).read_bytes())
        texts = {path: path.read_bytes() for path in paths}
        before = {path: forms_in(path) for path in paths}
        subprocess.run([*command, *paths], check=False, stdout=subprocess.DEVNULL)
        rewritten = [path for path in paths if path.read_bytes() != texts[path]]
        total = flagged = whole_files = 0
        for path in rewritten:
            after = forms_in(path)
            differing = [names for names, form in before[path].items() if after.get(names) != form]
            total += len(before[path]) - 1
            flagged += len([names for names in differing if names])
            whole_files += () in differing
            for names in [names for names in differing if names][-1:] or differing:
                difference = first_difference(before[path][names], after.get(names, ""))
                print(path.relative_to(folder), ".".join(names), difference)
    print(f"{len(rewritten)} files were rewritten, and {whole_files} have another hash.")
    print(f"They have {total} definitions, and {flagged} have another hash.")


if __name__ == "__main__":
    main(*sys.argv[1:])
