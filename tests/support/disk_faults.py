"""Makes the nth thing that changes the disk go wrong.

As a script it runs a command and kills it there: python disk_faults.py N COMMAND...
"""

import errno
import os
import sys

WRITES = ("fsync", "replace", "rename", "rmdir")
KILLED = 9
NEVER_STRUCK = 77  # The command ended in fewer steps.


class Fault:
    """`how` is "kill", "fail", or "keep failing" from that step on."""

    def __init__(self, how, step):
        self.how = how
        self.steps_left = step

    @property
    def struck(self):
        return self.steps_left <= 0

    def around(self, real):
        def faulty(*args, **options):
            self.steps_left -= 1
            now = self.steps_left == 0
            if now and self.how == "kill":
                os._exit(KILLED)
            if now or (self.struck and self.how == "keep failing"):
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*args, **options)

        return faulty


if __name__ == "__main__":
    from sdd.cli.main import run

    fault = Fault("kill", int(sys.argv[1]))
    for name in (*WRITES, "unlink"):
        setattr(os, name, fault.around(getattr(os, name)))
    os._exit(run(sys.argv[2:]) or NEVER_STRUCK)
