"""Seeded sequences of what people, agents and crashes do to one delivery.

Throughout, the base gains only trees whose checks passed, nothing merges past a standing no, and
no work is lost. SDD_TEST_SEEDS sets how many sequences there are.
"""

import os
import random

import pytest
from conftest import ticket
from delivering import FOLDER, NO_SITE, PYTHON, TICK, files
from messages import call

from sdd import git

SEEDS = int(os.environ.get("SDD_TEST_SEEDS", "4"))
STEPS = 8
ARCHIVE = "openspec/changes/archive/"

# It passes unless the work says `broken`, and logs the files under src/ that it passed.
CHECK = """
import pathlib, sys
source = sorted((path.name, path.read_text()) for path in pathlib.Path("src").iterdir())
if any("broken" in text for _, text in source):
    sys.exit(1)
with open(pathlib.Path(__file__).parent / "passed", "a") as log:
    print(repr(source), file=log)
"""
# Each run leaves a file of its own, and logs it, so that lost work shows.
TOKEN = """
token = f"src/work_{len((outside / 'runs').read_text().split())}.py"
write(token, "x = 1")
with (outside / "tokens").open("a") as tokens:
    print(token, file=tokens)
"""
AGENTS = {
    "good": (TOKEN, "write('src/renew.py', 'DAYS = 14')", TICK),
    "breaks the check": (TOKEN, "write('src/renew.py', 'broken')", TICK),
    "ticks nothing": (TOKEN, "write('src/renew.py', 'DAYS = 14')"),
    "crashes": (TOKEN, "sys.exit(1)"),
    "does nothing": ("pass",),
}


class Killed(BaseException):
    """Like a kill, it gets past sdd's handlers, and no later git command runs."""


class World:
    def __init__(self, shop, model, monkeypatch, seed):
        self.shop = shop
        self.repo = shop.repo
        self.model = model
        self.monkeypatch = monkeypatch
        self.random = random.Random(seed)
        self.is_blocked = False
        self.rejected = []  # Each version of the work that the reviewer turned down.
        self.approved = False
        self.is_risky = self.random.random() < 0.4
        self.is_shared = seed % 2 == 1
        self.more = ""
        self.story = []

        (shop.outside / "check.py").write_text(CHECK)
        mode = "team" if seed % 4 > 1 else "adhoc"
        check = f'{PYTHON} {NO_SITE} "{shop.outside / "check.py"}"'
        shop.configure(checks=[check], mode=mode, rounds=2)
        self.repo.write({f"{FOLDER}/tasks.md": "- [ ] Renew\n"})
        self.commit_ticket()
        if self.is_shared:
            shop.share()
        self.base = shop.remote if self.is_shared else self.repo
        model.strict = False
        model.will(*[self.review] * 200)

    # What may happen

    def deliver(self):
        self.shop.agent(*AGENTS[self.choose(list(AGENTS))])
        self.run("deliver", "renew")

    def resume(self):
        self.shop.agent(*AGENTS[self.choose(["good", *AGENTS])])
        self.run("deliver", "renew", "--resume")

    def approve(self):
        self.approved = True
        self.run("approve", "renew", "--as", "someone else")

    def release(self):
        self.run("release", "renew")

    def kill(self):
        """Do one of the others, and die at some git command on the way."""
        calls_left = self.choose(range(150))
        attempt = git.attempt

        def dying(*args, **options):
            nonlocal calls_left
            calls_left -= 1
            if calls_left < 0:
                raise Killed
            return attempt(*args, **options)

        with self.monkeypatch.context() as patch:
            patch.setattr(git, "attempt", dying)
            try:
                getattr(self, self.choose(["resume", "resume", "approve"]))()
            except Killed:
                self.story.append("(killed)")

    def block(self):
        """Or unblock. A block is left uncommitted, as `sdd block` leaves it."""
        self.is_blocked = not self.is_blocked
        if self.is_blocked:
            assert self.repo.sdd("block", "renew", "legal said no").code == 0
        else:
            self.repo.git("checkout", "--", FOLDER)

    def edit(self):
        if not self.is_blocked:
            self.more += f"\nNote {len(self.story)}.\n"
            self.commit_ticket()
            self.push()

    def move_the_base(self):
        path = f"src/other_{len(self.story)}.py"
        self.repo.write({path: "y = 1"})
        self.repo.git("add", path)
        self.repo.git("commit", "-qm", "Move on", path)
        self.push()

    # The rest

    def choose(self, options):
        choice = self.random.choice(options)
        self.story.append(f"[{choice}]")
        return choice

    def run(self, *command):
        result = self.repo.sdd(*command, "--json")
        self.story.append(str(result.json.get("error", {}).get("code") or result.code))

    def commit_ticket(self):
        front = f"status: ready\nreversible: {str(not self.is_risky).lower()}"
        text = ticket(front).replace("## Approach", f"{self.more}\n## Approach")
        plans = {f"{FOLDER}/design.md": "Plain", f"{FOLDER}/.openspec.yaml": "skip_specs: true"}
        self.repo.commit({f"{FOLDER}/proposal.md": text, **plans})

    def push(self):
        if self.is_shared:
            self.repo.git("push", "-q")

    def review(self, request):
        """A reviewer that tosses a coin, and so would change its mind if it were asked twice."""
        finding = {"criterion": 1, "verdict": "unverifiable", "why": "It can't be told."}
        if self.random.random() < 0.5:
            finding["verdict"] = "unmet"
            self.rejected.append(self.own_work(self.repo, "sdd/renew"))
        return [call("submit_review", criteria=[finding])]

    def source(self, repo, revision):
        paths = [path for path in files(repo, revision) if path.startswith("src/")]
        texts = git.blobs(repo.root, [f"{revision}:{path}" for path in paths])
        return sorted((path[4:], text.decode()) for path, text in zip(paths, texts, strict=True))

    def own_work(self, repo, revision):
        with self.monkeypatch.context() as patch:
            patch.setattr(git, "attempt", REAL_ATTEMPT)
            source = self.source(repo, revision)
        return [file for file in source if file[0].startswith(("work_", "renew"))]

    def logged(self, name):
        file = self.shop.outside / name
        return file.read_text().splitlines() if file.exists() else []

    @property
    def is_merged(self):
        return any(path.startswith(ARCHIVE) for path in files(self.base))

    def check_the_base(self):
        if not self.is_merged:
            assert not self.own_work(self.base, "main"), self.story
            return
        assert repr(self.source(self.base, "main")) in self.logged("passed"), self.story
        assert not self.is_blocked, self.story
        assert self.approved or not self.is_risky, self.story
        assert self.own_work(self.base, "main") not in self.rejected, self.story
        (tasks,) = [path for path in files(self.base) if path.endswith("/tasks.md")]
        assert "[x]" in self.base.git("show", f"main:{tasks}"), self.story

    def check_no_work_is_lost(self):
        """It is in a commit that some ref keeps, or still lies in the worktree."""
        kept = set(self.repo.git("log", "--all", "--format=", "--name-only").split())
        for line in self.repo.git("worktree", "list", "--porcelain").splitlines():
            if line.startswith("worktree "):
                source = os.path.join(line.removeprefix("worktree "), "src")
                names = os.listdir(source) if os.path.isdir(source) else []
                kept.update(f"src/{name}" for name in names)
        assert set(self.logged("tokens")) <= kept, self.story

    def finish(self):
        """Whatever has happened, good work can still be delivered."""
        if self.is_blocked:
            self.block()
        self.model.script[:] = [[call("submit_review", criteria=[PASSED])]] * 10
        self.shop.agent(*AGENTS["good"])
        self.run("deliver", "renew", "--resume")
        if not self.is_merged:
            self.approve()
        assert self.is_merged, self.story


REAL_ATTEMPT = git.attempt
PASSED = {"criterion": 1, "verdict": "unverifiable", "why": "It can't be told."}
ACTIONS = [
    "deliver",
    "resume",
    "kill",
    "kill",
    "block",
    "edit",
    "move_the_base",
    "approve",
    "release",
]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_sequence_merges_wrong_work_or_loses_any(shop, model, monkeypatch, seed):
    world = World(shop, model, monkeypatch, seed)
    for _ in range(STEPS):
        action = world.random.choice(ACTIONS)
        world.story.append(action)
        getattr(world, action)()
        world.check_the_base()
        world.check_no_work_is_lost()
        if world.is_merged:
            return
    world.finish()
    world.check_the_base()
    world.check_no_work_is_lost()
