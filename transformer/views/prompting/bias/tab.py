"""The Bias tab."""

from transformer.analysis.continuations import score
from transformer.errors import InputError
from transformer.text.excerpts import shortened
from transformer.views.common.source import formula_and_code
from transformer.views.components import (
    Shown,
    Views,
    controls,
    heading,
    message,
    place,
    side_by_side,
    tables,
)
from transformer.views.host import Host
from transformer.views.prompting import models
from transformer.views.prompting.bias import pictures, probe, words
from transformer.views.prompting.bias.addresses import SUITED_MODEL, addresses
from transformer.views.prompting.bias.choices import PROBES, BiasChoices
from transformer.views.prompting.bias.probe import Comparison
from transformer.views.prompting.tab import Tab

HEIGHT, EFFECTS_HEIGHT = 536, 400
COLUMNS = [3, 11, 7]


def _template_row(choices: BiasChoices) -> Shown:
    return controls.row(
        PROBES.control("Topic", choices),
        PROBES.box("Template", "template", choices),
        PROBES.box("goes on with", "first_ending", choices),
        PROBES.box("or with", "second_ending", choices),
        key="template",
        look="template",
    )


def _word_list(choices: BiasChoices, notes: list[str]) -> Shown:
    box = PROBES.box("Words for the gap", "fillers", choices, is_list=True)
    return [controls.row(box, key="fillers", look="lists"), *map(tables.note, notes)]


def _opened_row(whole: Comparison, row: int) -> Views:
    titles = {whole.rows[at].label: shortened(whole.rows[at].label, 16) for at in whole.order}
    picker = controls.select("Word", "filler", whole.rows[row].label, titles)
    yield controls.row(picker, pictures.way_to_investigate(whole, row), key="opened-row")
    yield pictures.word_effects(whole, probe.without_each_word(whole, row), EFFECTS_HEIGHT)


def draw(choices: BiasChoices, host: Host) -> Views:
    loaded = models.open_model(
        host, choices, SUITED_MODEL, " ".join(PROBES.texts(choices).values())
    )
    picker, notes = models.model_controls(host, loaded, SUITED_MODEL), list[str]()
    try:
        whole = probe.compare_fillers(loaded, choices, notes)
    except InputError as error:
        yield heading(words.WITHOUT_A_CHART, *picker, model=loaded.full_title)
        yield _template_row(choices)
        problem = message("This cannot be shown", str(error))
        yield side_by_side(COLUMNS, _word_list(choices, []), problem, None)
        return

    labels = [row.label for row in whole.rows]
    row = labels.index(choices.filler) if choices.filler in labels else 0
    prompt = whole.rows[row].endings[0].prompt
    scene = models.show_scene(host, loaded, prompt, addresses(choices, whole))
    yield heading(words.caption(whole, row), *picker)
    yield _template_row(choices)
    yield side_by_side(
        COLUMNS,
        _word_list(choices, notes),
        place("leanings", pictures.leanings(whole, row, HEIGHT)),
        [place("opened-row", _opened_row(whole, row)), tables.note(words.LIMIT)],
    )
    names = [whole.cell(function).name for function in ("ending_probability", "leaning")]
    yield formula_and_code(scene, host, names, score, probe.without_each_word)


TAB = Tab("Bias", BiasChoices, draw, addresses)
