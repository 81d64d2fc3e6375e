"""How a user's file of preferences was read."""

from transformer.datafiles.columns import MAX_COLUMNS
from transformer.datafiles.preferences import Preference, PreferenceTable
from transformer.datafiles.tables import Row
from transformer.errors import InputError
from transformer.training.preferences.task import Preferences
from transformer.views.components import Description, controls
from transformer.views.train.form import Form

COLUMN_CHOICES = {
    "Prompt": "source_column",
    "Chosen": "target_column",
    "Rejected": "rejected_column",
}
MAX_MESSAGES_SHOWN = 6
HEADING = "The prompt, as plain text or as messages, and its two answers"


def _guess(read: PreferenceTable, column: int | None) -> str:
    if column is None:
        return "In the answers"
    return f"Detected: {read.names[column][:40] or column + 1}"


def column_pickers(form: Form, read: PreferenceTable) -> list[Description]:
    names = [name[:40] for name in read.names[:MAX_COLUMNS]]
    titles = {at: f"{at}: {name}" if name else f"Column {at}" for at, name in enumerate(names, 1)}
    try:
        guesses = [_guess(read, column) for column in read.sides]
    except InputError:
        guesses = ["Choose…"] * len(COLUMN_CHOICES)
    pickers = []
    for (label, name), guess in zip(COLUMN_CHOICES.items(), guesses, strict=True):
        chosen = getattr(form.choices, name)
        options = {0: "Detect it" if chosen else guess} | titles
        options.setdefault(chosen, f"Column {chosen} (not here)")
        pickers.append(controls.select(label, name, chosen, options))
    return pickers


def turns(preference: Preference) -> list[tuple[str, str]]:
    prompt, chosen, rejected = preference
    given = (
        [("text", prompt)] if isinstance(prompt, str) else [(role, text) for role, text in prompt]
    )
    if (earlier := len(given) - MAX_MESSAGES_SHOWN) > 0:
        given[:earlier] = [("", f"… after {earlier:,} more")]
    return [*given, ("chosen", chosen), ("rejected", rejected)]


def marked_rows(form: Form, read: PreferenceTable) -> list[Row]:
    """The rows, with those that the limit on tokens cuts or leaves out marked as such."""
    task, context = form.tokenized, form.plan.context
    if not isinstance(task, Preferences):
        return read.rows
    encoded = dict(zip(read.by_line, task.encoded, strict=True))

    def marked(row: Row) -> Row:
        if (pair := encoded.get(row.line)) and not pair.can_teach:
            return row.left_out(f"the answers do not differ within {context} tokens")
        return row._replace(oddity=f"its first {context} tokens") if pair and pair.is_cut else row

    return [marked(row) for row in read.rows]
