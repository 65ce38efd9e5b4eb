"""Looking for a model loads no SDK that could have no credentials."""

import os
import subprocess
import sys
from pathlib import Path

from sdd.agents.choice import ENGINES

CHOOSE = """
import sys
from sdd.agents.choice import choose_engine
from sdd.agents.options import Options
print(choose_engine(Options()), sorted({"anthropic", "openai"} & sys.modules.keys()))
"""


def test_no_sdk_is_loaded_to_find_that_there_is_no_model():
    env = {name: value for name, value in os.environ.items() if "ANTHROPIC_" not in name}
    env.pop("SDD_ENGINE", None)
    told = subprocess.check_output([sys.executable, "-c", CHOOSE], env=env, text=True)
    assert told.strip() == "survey []"


def test_the_sdk_is_asked_if_its_folder_of_profiles_is_there(monkeypatch, tmp_path):
    from anthropic.lib.credentials._constants import _config_dir

    for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    assert not ENGINES["anthropic"].may_be_available()
    Path(_config_dir()).mkdir(parents=True)
    assert ENGINES["anthropic"].may_be_available()
