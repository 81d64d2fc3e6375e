"""The lessons on offer: the bundled ones, the teacher's, and each visitor's own."""

import itertools
import re
from collections.abc import Container
from functools import cached_property
from pathlib import Path

from transformer.errors import InputError
from transformer.lessons.lesson import Lesson
from transformer.lessons.reading import MOST_BYTES, read_lesson
from transformer.lru import LRUCache
from transformer.paths import ASSETS
from transformer.text.files import read_bytes
from transformer.ui.lessons.steps import ThisApp

MOST_OWN = 5
MOST_VISITORS = 200
OWN = "own."  # no file's name begins like this once it is made fit for a link

Lessons = dict[str, Lesson]


def name_for(file: str) -> str:
    """`03-Word order.txt` is `word-order` in a link."""
    words = re.findall(r"[^\W_]+", Path(file).stem.lower())
    return "-".join(itertools.dropwhile(str.isdigit, words)) or "-".join(words) or "lesson"


def _unused(name: str, taken: Container[str]) -> str:
    """`1-week.txt` and `2-week.txt` are `week` and `week-2`."""
    names = (f"{name}-{n}" if n > 1 else name for n in itertools.count(1))
    return next(name for name in names if name not in taken)


def _files(path: Path) -> list[Path]:
    return sorted(path.glob("[!.]*.[tT][xX][tT]")) if path.is_dir() else [path]


def _read(file: Path) -> Lesson:
    return read_lesson(read_bytes(file, MOST_BYTES), file.name, ThisApp())


class LessonStore:
    def __init__(self, folder: Path = ASSETS / "lessons") -> None:
        self.folder = folder
        self.added: Lessons = {}
        self.faults: dict[str, str] = {}  # of bundled files that have been edited in place
        self._own = LRUCache[Lessons](MOST_VISITORS, MOST_VISITORS, lambda _: 1)

    @cached_property
    def bundled(self) -> Lessons:
        lessons: Lessons = {}
        for file in _files(self.folder):
            try:
                lessons[_unused(name_for(file.name), lessons)] = _read(file)
            except InputError as fault:
                self.faults[file.name] = str(fault)
        return lessons

    def add_path(self, path: Path) -> None:
        """Offer a file, or a folder's .txt files, to every visitor."""
        if not _files(path):
            raise InputError(f"{path} holds no lessons: their names end in .txt.")
        for lesson in [*map(_read, _files(path))]:
            self.added[_unused(name_for(lesson.file), self.shared)] = lesson

    @property
    def shared(self) -> Lessons:
        return self.bundled | self.added

    def own(self, visitor: str) -> Lessons:
        return self._own.get(visitor) or {}

    def find(self, visitor: str, name: str) -> Lesson | None:
        return self.shared.get(name) or self.own(visitor).get(name)

    def upload(self, visitor: str, raw: bytes, file: str) -> Lesson:
        """A file with the name of an earlier one takes its place."""
        lesson, own = read_lesson(raw, file, ThisApp()), self.own(visitor)
        same_file = (name for name, earlier in own.items() if earlier.file == lesson.file)
        own = own | {next(same_file, _unused(OWN + name_for(file), own)): lesson}
        if len(own) > MOST_OWN:
            raise InputError(f"You can keep {MOST_OWN} lessons of your own. Remove one first.")
        self._own.put(visitor, own)
        return lesson

    def remove(self, visitor: str, name: str) -> None:
        own = self.own(visitor)
        self._own.put(visitor, {other: own[other] for other in own if other != name})


LESSONS = LessonStore()
