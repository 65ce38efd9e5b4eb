"""The links that a model gives a requirement. Each must resolve, to code that it was shown."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from sdd.agents.citing import NearlyRead, cite
from sdd.agents.reader import Reader
from sdd.agents.reports import Area
from sdd.documents.link_edits import link_lines
from sdd.documents.links import Link, links_in, read_entries
from sdd.documents.specs import Requirement
from sdd.errors import SddError
from sdd.evidence.versions import CodeVersion
from sdd.planning.capabilities import RequirementChange
from sdd.wording import did_you_mean


class ChosenLinks(NamedTuple):
    """A link that the model gave, and that has a problem, is not among the `links`."""

    links: list[Link]
    problems: list[str]


class Linker:
    """A requirement keeps the links that it has, and gains those that are sound."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._code = CodeVersion(reader.project.codebase)

    def choose(
        self, change: RequirementChange, existing: Requirement | None, in_spec: Collection[Link]
    ) -> ChosenLinks:
        """`in_spec` are all the links of its capability, which a successor may take over."""
        chosen = self.checked(existing.links if existing else (), self.given(change), in_spec)
        if change.unlink:
            chosen.problems.append(f'A plan keeps the links of "{change.name}". Leave out unlink.')
        return chosen

    def given(self, change: RequirementChange) -> list[Link]:
        """With their paths as the project spells them."""
        links = []
        for link in change.links:
            with suppress(SddError):  # `problem` says what is wrong with it.
                link = link._replace(path=self._reader.find(link.path))
            links.append(link)
        return links

    def checked(
        self, kept: Sequence[Link], given: Sequence[Link], trusted: Collection[Link]
    ) -> ChosenLinks:
        chosen = ChosenLinks([], [])
        for link in dict.fromkeys([*kept, *given]):
            problem = "" if link in trusted else self.problem(link)
            if problem:
                chosen.problems.append(problem)
            if link in kept or not problem:
                chosen.links.append(link)
        return chosen

    def problem(self, link: Link) -> str:
        try:
            self._reader.open(link.path)
        except SddError as error:
            return f"The link {link} leads nowhere. {error} Link only to code that exists."
        if link.path.startswith("openspec/"):
            return f"The link {link} is to a plan or a spec, and not to code."
        if links_in(read_entries("\n".join(link_lines([link])))) != (link,):
            return f"The link {link} can't be written in a spec. Link to something else."
        file = self._code.file(link.path)
        excerpt = self._code.excerpt(link)
        if not excerpt:
            names = [each.qualified_name for each in file.definitions] if file else []
            return (
                f"The link {link} names nothing that its file defines. "
                f"{did_you_mean(link.symbol, names)}Write path::symbol, with no line numbers."
            )
        area = Area(path=link.path, lines=[str(span) for span in excerpt.spans])
        for unread in cite(self._reader, [area])[0].problems:
            if isinstance(unread, NearlyRead):
                return unread
            return f"The link {link} is to code that was not shown in full. {unread}"
        return ""
