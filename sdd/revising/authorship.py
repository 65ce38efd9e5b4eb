"""Whose text an exploration's blocks are after a revision: sdd's, or still a person's."""

from sdd.documents.exploration_blocks import Block, split_blocks
from sdd.documents.exploration_edits import personal_edits
from sdd.documents.markdown import Document
from sdd.documents.pins import read_pins

_PHRASE_WORDS = 4


def written_after(before: Document, after: Document) -> tuple[str, ...]:
    """The pins' `written`. The hashes of what a person removed stay, and keep their order."""
    old_blocks = split_blocks(before)
    new_blocks = split_blocks(after)
    old = _fingerprints(old_blocks)
    removed = old - _fingerprints(new_blocks)
    reworded = reworded_personal_blocks(before, after)

    # A new hash follows that of the block above it, since the order tells each hash's section.
    written = [each for each in read_pins(before).written if each not in removed]
    position = 0
    for block in new_blocks:
        known = [each for each in block.fingerprints if each in written]
        if known:
            position = written.index(known[0]) + 1
        elif block.fingerprint not in old and not any(_stems_from(block, b) for b in reworded):
            written.insert(position, block.fingerprint)
            position += 1
    return tuple(written)


def reworded_personal_blocks(before: Document, after: Document) -> list[Block]:
    """What a person wrote, and the revision has changed or removed."""
    remaining = _fingerprints(split_blocks(after))
    return [block for block in personal_edits(before) if not block.is_among(remaining)]


def _fingerprints(blocks: list[Block]) -> set[str]:
    return {fingerprint for block in blocks for fingerprint in block.fingerprints}


def _stems_from(block: Block, personal: Block) -> bool:
    """Whether it still has a phrase of the person's, or half of their words where they put them."""
    words = block.text.casefold().split()
    theirs = personal.text.casefold().split()
    if _phrases(words) & _phrases(theirs):
        return True
    their_words = {word for word in theirs if any(map(str.isalnum, word))}
    kept = their_words.intersection(words)
    return block.section == personal.section and 2 * len(kept) >= max(len(their_words), 1)


def _phrases(words: list[str]) -> set[tuple[str, ...]]:
    starts = range(len(words) - _PHRASE_WORDS + 1)
    return {tuple(words[start : start + _PHRASE_WORDS]) for start in starts}
