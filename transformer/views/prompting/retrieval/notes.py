"""The box that holds the notes, and the files added to them. See assets/js/views/notes.js."""

import base64
import binascii
from contextlib import suppress
from dataclasses import dataclass

from transformer.datafiles.notes import MAX_NOTES_BYTES, read_notes, require_size, require_text
from transformer.errors import InputError
from transformer.text import counted
from transformer.views.components import (
    Description,
    act,
    button,
    controls,
    describe,
    notice,
    notices,
    side_by_side,
)
from transformer.views.host import Host, PageState
from transformer.views.prompting.retrieval.choices import RetrievalChoices
from transformer.views.prompting.retrieval.index import Index, Reading

MAX_NAME_LENGTH = 60


@dataclass
class Upload(PageState):
    said: str = ""  # what became of the last file
    is_refused: bool = False
    notes: str = ""  # as they were after it. Once they are edited, that is no longer said


def _file_in(sent: object) -> tuple[str, bytes]:
    """Of a file that is too large, the browser sends only the name and the size."""
    match sent:
        case {"name": str(whole), "size": int(size), "content": str(content)}:
            name = whole if len(whole) <= MAX_NAME_LENGTH else f"…{whole[-MAX_NAME_LENGTH:]}"
            require_text(name)
            require_size(name, size)
            with suppress(binascii.Error, ValueError):
                return name, base64.b64decode(content, validate=True)
    raise InputError("The file did not arrive whole. Add it again.")


def take_files(choices: RetrievalChoices, host: Host) -> None:
    """A file takes the place of the sample, but is only ever added to the visitor's own notes."""
    state = host.state(Upload)
    for _, sent in host.take("add_notes"):
        try:
            name, raw = _file_in(sent)
            own = choices.notes.rstrip() if choices.has_own_notes else ""
            text = read_notes(raw, name)
            notes = own if text in own else f"{own}\n\n{text}".lstrip("\n")
            require_size(f"With your other notes, {name}" if own else name, len(notes.encode()))
        except InputError as error:
            state.said, state.is_refused = str(error), True
        else:
            host.choose({"notes": notes, "notes_from": "own"})
            where = "is among your notes" if own else "is now your notes"
            state.said, state.is_refused = f"{name} {where}.", False
        state.notes = choices.notes


def box(choices: RetrievalChoices, host: Host, height: int) -> Description:
    state, is_own = host.state(Upload), choices.has_own_notes and choices.notes_from == "own"
    said = state.said if state.notes == choices.notes else ""
    is_locked = choices.has_own_notes and not is_own
    usual = (
        "They are yours alone, and in no link." if is_own else "Paste your own, or add a text file."
    )
    return describe(
        "notes",
        key="notes",
        title="Your notes" if is_own else "Sample notes, about an invented town",
        text=choices.shown_notes,
        is_locked=is_locked,
        said=said or ("Choose Your notes above to edit them." if is_locked else usual),
        is_refused=bool(said) and state.is_refused,
        max_bytes=MAX_NOTES_BYTES,
        height=height,
    )


def progress(index: Index, host: Host) -> Description | None:
    if not index.unread:
        return None
    total, done = len(index.passages), index.searchable
    if host.state(Reading).is_stopped:
        searched = f"only the first {counted(done, 'passage')} of {total:,}"
        told = notice(f"The reading is stopped, so the search covers {searched}.")
        offer = button("Carry on", act("read_on"), primary=True)
    else:
        text = f"Reading the passages: {done:,} of {total:,} so far."
        told = notice(text, progress=1 - len(index.unread) / total)
        offer = button("Stop", act("stop_reading"))
    # The notice is drawn anew as the bar moves, which would lose a click on a button inside it.
    return side_by_side([4, 1], notices(told), controls.row(offer), vertical_alignment="center")
