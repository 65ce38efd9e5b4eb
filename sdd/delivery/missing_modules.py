"""A check's output that shows a dependency which is not installed."""

import re

INSTALL_IN_SETUP = (
    "Its output shows a missing module. If that is a dependency, put the command that installs it "
    "in `sdd.delivery.setup` on the base branch, since a fresh checkout has no installed packages. "
    "Otherwise, mend the import."
)
_MISSING_MODULE = re.compile(
    r"ModuleNotFoundError|No module named"  # Python
    r"|Cannot find (?:module|package) ['\"][^./]"  # Node; not ./own
    r"|cannot load such file|Bundler::GemNotFound|Could not find gem"  # Ruby
    r"|vendor/autoload\.php|Can't locate \S+ in @INC|Unchecked dependencies for"  # PHP, Perl, Mix
)


def shows_missing_module(output: str) -> bool:
    return bool(_MISSING_MODULE.search(output))
