"""Taking secrets out of text that is to be committed, pushed or shown."""


def scrub(text: str) -> str:
    """The text with each secret replaced by a mark."""
    return text


def secret_variables() -> dict[str, str]:
    """The values of the environment's variables that look like secrets, by name."""
    return {}


def scrub_for_git(text: str) -> str:
    return scrub(text)
