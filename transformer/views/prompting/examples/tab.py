"""The Examples tab."""

from transformer.analysis.continuations import score
from transformer.errors import InputError
from transformer.generation.prefix_tree import PrefixTree
from transformer.text.excerpts import shortened
from transformer.views.common.source import formula_and_code
from transformer.views.components import (
    Description,
    Shown,
    Views,
    button,
    choose,
    controls,
    heading,
    message,
    place,
    side_by_side,
    tables,
)
from transformer.views.host import Host, fold
from transformer.views.prompting import models
from transformer.views.prompting.examples import pictures, words
from transformer.views.prompting.examples.addresses import SUITED_MODEL, addresses
from transformer.views.prompting.examples.choices import ARROW, TASKS, TREATMENTS, ExampleChoices
from transformer.views.prompting.examples.curve import measure
from transformer.views.prompting.examples.reading import ALL, INDUCTION, Reading
from transformer.views.prompting.tab import Tab, next_seed

HEIGHT, CHIPS_HEIGHT = 540, 104
LINES_HEIGHT, HEADS_HEIGHT = 440, 134
COLUMNS = [4, 10, 10]


def _task_row(choices: ExampleChoices, *more: Description) -> Description:
    row = [
        TASKS.control("Task", choices),
        controls.segments("Examples", "treatment", choices.treatment, TREATMENTS),
    ]
    if choices.treatment == "shuffled":
        row.append(button("Again", choose(shuffle_seed=next_seed(choices, "shuffle_seed"))))
    return controls.row(*row, *more, key="task")


def _lists(choices: ExampleChoices, notes: list[str]) -> Shown:
    boxes = (
        TASKS.box("Examples, one on each line", "shot_lines", choices, is_list=True),
        TASKS.box("Queries, with right answers", "query_lines", choices, is_list=True),
    )
    return [controls.row(*boxes, key="lists", look="lists"), *map(tables.note, notes)]


def _prompt_controls(reading: Reading) -> list[Description]:
    curve = reading.curve
    queries = {at: shortened(query.given, 12) for at, query in enumerate(curve.queries)}
    return [
        controls.slider(
            "Examples used", "shots", reading.shots, len(curve.examples), of=ExampleChoices
        ),
        controls.select("Query", "shown_query", reading.query, queries),
    ]


def _other_heads(reading: Reading, readers: str) -> Views:
    titles = pictures.readers_titles(reading, readers)
    yield controls.row(controls.select("Read by", "readers", readers, titles), key="readers")
    yield pictures.heads(reading, readers, HEADS_HEIGHT) if reading.shots else None
    yield tables.note(words.about_induction(reading))


def draw(choices: ExampleChoices, host: Host) -> Views:
    texts = " ".join([ARROW, *TASKS.texts(choices).values()])
    loaded = models.open_model(host, choices, SUITED_MODEL, texts)
    picker = models.model_controls(host, loaded, SUITED_MODEL)
    try:
        curve = as_written = measure(loaded, choices, "written")
        if choices.treatment != "written":
            curve = measure(loaded, choices, choices.treatment)
    except InputError as error:
        yield heading(words.WITHOUT_A_CURVE, *picker, model=loaded.full_title)
        yield _task_row(choices)
        problem = message("This cannot be shown", str(error))
        yield side_by_side(COLUMNS, _lists(choices, []), problem, None)
        return

    shots, query = (
        min(choices.shots, len(curve.examples)),
        min(choices.shown_query, len(curve.queries) - 1),
    )
    known = addresses(choices, as_written, curve)
    scene = models.show_scene(host, loaded, curve.asked[shots][query].prompt, known)
    reading = Reading(curve, shots, query)
    readers = next(name for name in (choices.readers, INDUCTION, ALL) if reading.group(name))
    yield heading(words.caption(curve, as_written, reading), *picker)
    yield _task_row(choices, *_prompt_controls(reading))
    above = HEIGHT - CHIPS_HEIGHT - 6
    yield side_by_side(
        COLUMNS,
        _lists(choices, curve.notes),
        [
            pictures.curve_chart(curve, as_written, reading, above),
            pictures.guesses(curve, reading, CHIPS_HEIGHT),
        ],
        place(
            "lines-read",
            pictures.parts_read(reading, readers, LINES_HEIGHT),
            tables.note(words.about_readers(reading, readers)),
            fold(
                host,
                "Choose another head",
                "other-heads",
                _other_heads(reading, readers),
                starts_open=choices.readers not in ("", readers),  # a link named an unknown head
            ),
        ),
    )
    names = [curve.cell(0, 0).name, reading.share_cell(ALL, 0).name]
    yield formula_and_code(scene, host, names, measure, score, PrefixTree.final_vectors)


TAB = Tab("Examples", ExampleChoices, draw, addresses)
