"""One file of a schema's document, as a model wrote it: checked, and its citations pinned."""

import re
from collections.abc import Iterator

from sdd.agents.citing import Cited, cite, mentioned_line_problems, pins_of
from sdd.agents.line_mentions import line_mentions
from sdd.agents.reader import Reader
from sdd.agents.reports import Area
from sdd.documents import pins, yamltext
from sdd.documents.escape import code, inline, printable
from sdd.documents.markdown import Document
from sdd.documents.markup import live_markup
from sdd.documents.template_fit import misfits
from sdd.errors import SddError
from sdd.specs.uncounted import uncounted_boxes
from sdd.wording import shortened

_MAX_QUOTED = 80
_PLAIN_TASK = re.compile(r"\s*[-*] \[ \] +\S")
_LINK_TO_A_FILE = re.compile(r"\[…\]\((?!/)[\w./-]*(?:#(?!L\d)[\w-]+)?\)")
_CITATION_IN_CODE = re.compile(
    r"(?<![`\[])`(?P<path>[^`\s:]{1,300}):(?P<start>\d{1,9})(?:-(?P<end>\d{1,9}))?`(?![`\]])"
)
_BARE_LABEL = re.compile(r"[L\d:–-]*")


class SubmittedFile:
    def __init__(self, path: str, text: str, template: Document, holds_tasks: bool) -> None:
        self._path = path
        self._template = template
        self._holds_tasks = holds_tasks
        self._is_markdown = path.lower().endswith(".md")
        plain = printable(re.sub(r"\r\n?", "\n", text))
        self._document = Document(plain.lstrip("\ufeff\n").rstrip() + "\n")

    def bars(self) -> list[str]:
        """The problems with which it is never written, since they would mislead sdd or a reader."""
        document = self._document
        if not document.text.strip():
            return ["It is empty."]
        if not self._is_markdown and not self._holds_tasks:
            return []
        if fault := document.fault():
            return [f"{fault.message} {fault.fix}"]
        return [*self._front_matter_bars(), *self._markup_bars(), *self._box_bars()]

    def flaws(self, reader: Reader) -> list[str]:
        """The problems with which it is written all the same, once the repairs have run out."""
        flaws = misfits(self._template, self._document, self._path)
        if self._holds_tasks:
            flaws += self._task_flaws()
        for citation in pins.citations(self._document, reader.project.prefix):
            flaws += _cite(reader, citation.path, str(citation.span)).problems
        mentions = line_mentions(pins.LINK.sub(_label_of, self._document.text))
        flaws += mentioned_line_problems(reader, mentions, listed=(), given=self._template.text)
        return list(dict.fromkeys(flaws))

    def render(self, reader: Reader, is_pinned: bool) -> str:
        if not self._is_markdown:
            return self._document.text
        document = self._document
        if is_pinned:
            document = _with_links(reader, document)
        text, cited = _with_sound_links(reader, document)
        for flaw in self.flaws(reader):
            text += f"\n**Unverified:** {inline(flaw)}\n"
        if is_pinned and cited:
            text += f"\n{pins_of(reader.project, cited).comment()}\n"
        return text

    def _front_matter_bars(self) -> Iterator[str]:
        """It may fill in the template's, and add nothing."""
        given = self._document.front_matter
        model = self._template.front_matter
        if not given:
            return
        if not model:
            yield "It starts with front matter, and the template has none."
            return
        allowed = re.findall(r"(?m)^([^\s:#]+) *:", model.yaml)  # Its blanks may not be YAML.
        try:
            strays = yamltext.load(given.yaml).keys() - allowed
        except SddError as error:
            yield f"In the front matter: {error.message} {error.fix}"
            return
        for key in sorted(strays):
            yield f"The template's front matter has no `{key}`."

    def _markup_bars(self) -> Iterator[str]:
        if pins.pins_line(self._document):
            yield "Leave the pins comment out: sdd writes it."
        body = self._document.lines
        if front := self._document.front_matter:
            body = body[front.line + front.yaml.count("\n") :]
        # The first line keeps a rule at the top from being taken for more front matter.
        found = live_markup(Document("".join(["x\n\n", *body])))
        templates_links = {each for each in live_markup(self._template) if each.startswith("[…]")}
        for markup in found:
            if markup not in templates_links and not _LINK_TO_A_FILE.fullmatch(markup):
                yield (
                    f"{shortened(markup, _MAX_QUOTED)!r} would be HTML, a comment or a link. "
                    "Take it out, or write it as plain text or in backticks."
                )

    def _box_bars(self) -> Iterator[str]:
        for box in self._document.boxes:
            if box.done:
                quoted = shortened(box.text, _MAX_QUOTED)
                yield f"{quoted!r} is ticked, though nobody did it. Leave its box empty."
        if self._holds_tasks and not self._document.boxes:
            yield "This is the task list, and it has no task. Write each as `- [ ] 1.1 Do it`."

    def _task_flaws(self) -> Iterator[str]:
        for box in self._document.boxes:
            if not box.done and not _PLAIN_TASK.match(self._document.lines[box.line - 1]):
                yield f"Write the task on line {box.line} as `- [ ] 1.1 Do it`."
        for weight, error in uncounted_boxes(self._document, self._path):
            if weight == "warning":
                yield f"Line {error.line}: {error.message} {error.fix}"


def _cite(reader: Reader, path: str, lines: str) -> Cited:
    (cited,) = cite(reader, [Area(path=path, lines=[lines])])
    return cited


def _label_of(link: re.Match[str]) -> str:
    return link[0].partition("](")[0].removeprefix("[")


def _with_links(reader: Reader, document: Document) -> Document:
    """Each `src/a.py:8-11` that was read becomes a link, which can be pinned."""

    def linked(match: re.Match[str]) -> str:
        cited = _cite(reader, match["path"], match[0].strip("`").partition(":")[2])
        if not cited.links:
            return match[0]
        return f"{code(cited.path)} ({cited.links[0]})"

    lines = []
    for line, prose in zip(document.lines, document.prose, strict=True):
        if prose.strip():
            line = _CITATION_IN_CODE.sub(linked, line)
        lines.append(line)
    return Document("".join(lines))


def _with_sound_links(reader: Reader, document: Document) -> tuple[str, list[Cited]]:
    """sdd spells each link itself. Lines that failed the check get none."""
    lines = list(document.lines)
    sound = []
    # Last first, so that no edit moves the columns of those still to come.
    for citation in reversed(pins.citations(document, reader.project.prefix)):
        line = lines[citation.line - 1]
        start, end = citation.columns
        label = line[start + 1 : end].partition("](")[0]
        cited = _cite(reader, citation.path, str(citation.span))
        spelled: str = code(f"{citation.path}:{citation.span}")
        if cited.links:
            spelled = cited.links[0]
            sound.append(cited)
        if not _BARE_LABEL.fullmatch(label):
            spelled = f"{inline(label)} ({spelled})"
        lines[citation.line - 1] = line[:start] + spelled + line[end:]
    return "".join(lines), sound[::-1]
