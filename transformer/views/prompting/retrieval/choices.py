"""What a visitor can choose on the Retrieval tab."""

from dataclasses import dataclass

from transformer.datafiles.notes import MAX_NOTES_BYTES
from transformer.scene.settings import document, one_of, until
from transformer.views.prompting.tab import TabChoices

# The town is invented, so no model can know these from its training.
SAMPLE_NOTES = """\
The Velmora Bridge was opened in 1987.
The old Harbour Bridge was opened in 1902.
The Velmora football team plays in green shirts.
The side door of the museum is a deep red colour.
The mayor of Velmora is Ines Okafor.
The town has 14,000 inhabitants.
The bakery on Mill Lane sells plum cake on Fridays.
The library closes at six in the evening."""
SAMPLE_QUESTION = "When was the Velmora Bridge opened?"
MEANING, WORDS = "meaning", "words"
COPYING, ALL_HEADS = "copying", "all"
SEARCH = ("notes", "notes_from", "notes_question", "search_by")


@dataclass
class RetrievalChoices(TabChoices):
    notes: str = document(SAMPLE_NOTES, MAX_NOTES_BYTES)
    notes_from: str = one_of("own", "sample")  # looking at the sample leaves one's own as they are
    notes_question: str = SAMPLE_QUESTION
    search_by: str = one_of(MEANING, WORDS)
    forced_passage: int = until(SEARCH, 0, (0, 10**6))  # from 1. With 0, the search chooses
    answer_heads: str = one_of(COPYING, ALL_HEADS)  # whose attention is shown
    # The token of the answer whose attention is shown. With -1, the tab chooses one.
    answer_token: int = until(
        (*SEARCH, "forced_passage", "model", "prompted_model"), -1, (-1, 10**6)
    )

    @property
    def has_own_notes(self) -> bool:
        return self.notes != SAMPLE_NOTES

    @property
    def shown_notes(self) -> str:
        return self.notes if self.notes_from == "own" else SAMPLE_NOTES

    def private(self) -> set[str]:
        """A place in one's own notes, or in an answer from them, would mislead anybody else."""
        places = {"forced_passage", "answer_token"} if self.shown_notes != SAMPLE_NOTES else set()
        return super().private() | places | ({"notes"} if self.has_own_notes else set())
