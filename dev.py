"""Run a command from this checkout's own environment, setting it up on first use.

python3 dev.py sdd --help
python3 dev.py pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENV = Path(os.environ.get("SDD_DEV_VENV", HERE / ".venv"))
BIN = ENV / ("Scripts" if os.name == "nt" else "bin")


def set_up() -> None:
    wanted = (HERE / "pyproject.toml").read_bytes()
    installed = ENV / "installed.toml"
    if installed.exists() and installed.read_bytes() == wanted:
        return
    print(f"Installing sdd into {ENV} (once, about a minute)...", file=sys.stderr)
    venv.create(ENV, with_pip=True, symlinks=os.name != "nt")  # macOS's Python can't be copied.
    pip = [str(BIN / "python"), "-m", "pip", "--disable-pip-version-check", "--quiet"]
    if subprocess.call([*pip, "install", "--editable", f"{HERE}[dev]"], stdout=sys.stderr):
        sys.exit("pip could not install sdd. Mend what it reports above, then run this again.")
    installed.write_bytes(wanted)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("sdd needs Python 3.11 or later.")
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    set_up()
    sys.exit(subprocess.call([str(BIN / sys.argv[1]), *sys.argv[2:]]))
