"""The Attention page."""

from transformer.model.attention import Attention, attention_scores, masked_softmax
from transformer.scene.scene import Scene
from transformer.scene.selection import Suggestion
from transformer.views.attention import finder_words, head_finder, patterns, words
from transformer.views.attention.choices import AttentionChoices
from transformer.views.attention.dependencies import dependencies
from transformer.views.attention.images import tabs as image_tabs
from transformer.views.attention.patterns import TABS, AttentionView
from transformer.views.attention.row import Row
from transformer.views.attention.step_words import StepCaptions
from transformer.views.attention.steps import Steps
from transformer.views.common.selectors import head_controls
from transformer.views.common.source import formula_and_code
from transformer.views.components import (
    Caption,
    Description,
    Views,
    controls,
    further,
    heading,
    picture,
    side_by_side,
    tables,
)
from transformer.views.host import Host
from transformer.views.page import ScenePage


def _heading(view: AttentionView, caption: Caption) -> Description:
    return heading(caption, view.formula(), *head_controls(view.scene, cross=True))


def _remarks(text: str) -> list[Description]:
    return [controls.remark(text)] if text else []


def _heads_tab(view: AttentionView, host: Host) -> Views:
    scene, pattern = view.scene, view.pattern(view.choices.pool)
    yield _heading(view, words.all_heads(Row(view, pattern, host.is_recording)))
    yield side_by_side(
        [9, 10, 7],
        view.heads_grid(height=488),
        picture.row(pattern, height=488),
        patterns.lines(scene, pattern, height=488),
    )
    yield controls.row(*view.options(), *_remarks(words.resting_heads(view)))


def _steps_tab(view: AttentionView, host: Host) -> Views:
    row, choices = Row(view, view.pattern(), host.is_recording), view.scene.choices
    # A lesson may ask which key matches, and a saved file's pictures do not follow one row.
    is_followed = row.is_finite and not (choices.lesson or choices.editing or host.is_recording)
    yield _heading(view, StepCaptions(row, is_followed).chosen())
    steps = Steps(view, row if is_followed else None)
    yield steps.control()
    first, *later = steps.shown()
    yield first
    yield further(*later) if later else None


def _find_tab(view: AttentionView, host: Host) -> Views:
    finder, pattern = head_finder.Finder(view), view.pattern()
    row = Row(view, pattern, host.is_recording)
    yield _heading(view, finder_words.find_the_head(finder, row))
    yield finder.pickers()
    # The caption speaks of the ranking, and has no room for the pattern.
    reason = words.why_a_column_is_dark(row) if row.is_finite else ""
    yield controls.row(*finder.options(), *_remarks(reason))
    yield side_by_side(
        [10, 9, 7],
        finder.table(height=390),
        picture.row(pattern, height=390),
        patterns.lines(view.scene, pattern, height=390),
    )
    yield finder.meanings()


DRAW_TAB = {"heads": _heads_tab, "steps": _steps_tab, "find": _find_tab}


def draw(scene: Scene, choices: AttentionChoices, host: Host) -> Views:
    view = AttentionView(scene, choices)
    if scene.config.reads_images:
        yield image_tabs.draw(view, host)
        return
    yield DRAW_TAB[scene.tab(TABS)](view, host)
    if view.aside:
        yield tables.note(words.SET_ASIDE_NOTE)
    names = scene.names(view.kind, "q", "k", "v", "q_rot", "scores", "pattern", "z", "out")
    yield formula_and_code(scene, host, names, Attention.forward, attention_scores, masked_softmax)


def suggest(scene: Scene, choices: AttentionChoices) -> Suggestion:
    if scene.config.reads_images:
        return image_tabs.suggest(scene)
    return patterns.suggest(scene, choices)


PAGE = ScenePage(
    path="attention",
    choices=AttentionChoices,
    draw=draw,
    tabs=TABS,
    image_tabs=image_tabs.TABS,
    suggest=suggest,
    actions=head_finder.ACTIONS,
    in_use={"queries": head_finder.queries_in_use, "keys": head_finder.keys_in_use},
    looks_ahead=True,
    uses_weights=False,
    dependencies=dependencies,
)
