"""A map of a sweep's results, which fills in as the sweep goes."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from transformer.analysis import Cell, Numbers, call, grad_of
from transformer.analysis.quantity import CellByCell, Combined, Index
from transformer.analysis.sweep import Estimated, Findings, Sweep, Trials
from transformer.trace import Entry
from transformer.views.common.phrases import figure
from transformer.views.components import Description, Views, controls, describe, picture

# What to call an estimate, by its least correlation with the exact map.
VERDICTS = {0.9: "close", 0.5: "only roughly right", -math.inf: "far off"}
START = "Try them all"


class Map(NamedTuple):
    id: str  # of its picture
    sweep: Trials
    entry: Entry
    shown: Callable[[Tensor], Tensor]  # turns the scores into the map's values
    operands: Callable[[int, int], dict[str, Cell]]
    edited: str = ""  # the operand that is the score after the edit, if not the first
    unedited: tuple[str, ...] = ()  # the pass that it edits, if not the one on show
    # Whether a part is taken away, so that one which helps has a negative cell.
    is_removal: bool = False

    def quantity(self, numbers: Numbers, findings: Findings | None = None) -> CellByCell:
        """The map's cells. One that the sweep has not reached is computed when it is read."""
        findings = findings or self.sweep.blank()
        # Read `done` before the scores. The sweep's thread writes a score first, so no cell is then
        # taken for done before it has one.
        waiting = ~findings.done
        values = self.shown(findings.scores).masked_fill(waiting, 0)

        def read(*index: Index) -> Tensor:
            if len(index) < 2 or not waiting[index]:
                return values[index]
            operands = self.operands(*index)  # type: ignore[arg-type]
            edited = operands[self.edited or next(iter(operands))]
            return self.shown(numbers[edited.name].read(*edited.at))

        return CellByCell(self.entry, self.sweep.shape, read, self.operands)

    def heatmap(self, numbers: Numbers, name: str) -> picture.Picture:
        made = picture.matrix(numbers, name, id=self.id)
        made.scale.unclip()  # the few strong cells matter most
        if self.is_removal:  # orange means "helps the answer" on every tab
            made.scale.is_reversed, made.scale.ends = True, ("it helped", "it hindered")
        return made

    def picture(self, numbers: Numbers, findings: Findings) -> picture.Picture:
        waiting = ~findings.done
        name = numbers.add(self.quantity(numbers, findings)).entry.name
        made = self.heatmap(numbers, name)
        made.hidden, made.hidden_as = waiting if waiting.any() else None, "not tried yet"
        return made


def estimate(numbers: Numbers, swept: Map, name: str) -> Combined:
    """Attribution patching: each edit's difference times the gradient, from one backward pass."""
    sweep = swept.sweep
    assert isinstance(sweep, Sweep)
    unedited = numbers.other(*swept.unedited) if swept.unedited else numbers
    backward = unedited.other("toward", sweep.goal.position, *sweep.goal.tokens)
    score = torch.tensor(unedited.value(sweep.goal.score))
    scale = -float(swept.shown(score + 1) - swept.shown(score))  # the loss is minus the score

    def layer_of(edited: str) -> Tensor:
        old = sweep.trace[edited]
        new = torch.stack(
            [sweep.edit(edited, at).value.expand_as(old[0]) for at in range(len(old))]
        )
        return ((new - old) * backward[grad_of(edited)].values).flatten(1).sum(dim=1)

    def operands(layer: int, place: int) -> dict[str, Cell]:
        edited = sweep.names[layer]
        return {
            "old": unedited.cell(edited, place),
            "gradient": backward.cell(grad_of(edited), place),
        }

    entry = replace(
        swept.entry,
        name=name,
        title=f"{swept.entry.title} (estimated)",
        operation="estimate",
        formula=r"\textstyle\sum (x_{\text{new}} - x)\,\partial s / \partial x",
        meaning=f"As estimated from the gradient: h{swept.entry.meaning[1:]}",
        settings=(scale,),
    )
    return Estimated(
        entry, lambda: scale * torch.stack([*map(layer_of, sweep.names)]) + 0.0, operands, sweep
    )


class Survey(NamedTuple):
    """The maps that answer one question, and what is said while they are made."""

    key: Hashable  # everything that the maps depend on
    maps: Sequence[Map]
    invitation: str
    conclusion: str  # what is said once all are tried. The caption says what was found
    lead: Sequence[Description | str] = ()
    # If given, it draws the only map, in place of a heatmap.
    draw: Callable[[Findings, int], Description] | None = None
    has_estimates: bool = False  # whether gradient estimates are shown until the sweep is done


class Progress(NamedTuple):
    findings: Sequence[Findings]
    is_running: bool = False
    problem: str = ""
    can_start: bool = True


class Inquiry(NamedTuple):
    """A survey, and how far it has come."""

    survey: Survey
    progress: Progress

    @property
    def is_done(self) -> bool:
        return all(found.done.all() for found in self.progress.findings)

    @property
    def is_waiting(self) -> bool:
        """Whether it shows the button that starts it afresh."""
        has_begun = any(found.done.any() for found in self.progress.findings)
        return self.progress.can_start and not (has_begun or self.progress.is_running)

    def exact(self) -> list[Tensor]:
        maps = zip(self.survey.maps, self.progress.findings, strict=True)
        return [each.shown(found.scores).nan_to_num() for each, found in maps]

    def best_so_far(self, numbers: Numbers) -> list[Tensor]:
        """The maps as they are drawn, exact or estimated. There are none while they have gaps."""
        if self.is_done:
            return self.exact()
        names = [call("estimated", each.entry.name) for each in self.survey.maps]
        return [numbers[name].values.nan_to_num() for name in names if self.survey.has_estimates]


def _estimates(numbers: Numbers, survey: Survey) -> list[picture.Picture]:
    return [each.heatmap(numbers, call("estimated", each.entry.name)) for each in survey.maps]


def _status(numbers: Numbers, inquiry: Inquiry) -> Description:
    survey, progress = inquiry
    done = sum(int(found.done.sum()) for found in progress.findings)
    total = sum(found.done.numel() for found in progress.findings)
    if done == total:
        exact, text = inquiry.exact(), survey.conclusion
        if survey.has_estimates and exact[-1].numel() > 2:  # any two points lie on a line
            both = torch.stack(
                [exact[-1].flatten(), _estimates(numbers, survey)[-1].values.flatten()]
            )
            if (alike := both.corrcoef()[0, 1]).isfinite():
                verdict = next(words for least, words in VERDICTS.items() if alike >= least)
                text += (
                    f" The map is now exact. The estimate that it showed at first was {verdict} "
                    f"(correlation {figure(alike, 2)})."
                )
        return {"state": "done", "text": text, "controls": []}
    if progress.is_running:
        cancel = controls.button("Cancel", controls.act("cancel_sweep"))
        text = f"{done:,} of {total:,} tried"
        return {"state": "running", "text": text, "share": done / total, "controls": [cancel]}
    start = controls.button("Continue" if done else START, controls.act("sweep"), True)
    stopped = f"Stopped after {done:,} of {total:,}." if done else survey.invitation
    if survey.has_estimates:
        stopped += " For now, this is a quick estimate."
    return {
        "state": "problem" if progress.problem else "waiting",
        "text": progress.problem or stopped,
        "controls": [start] if progress.can_start else [],
    }


def so_far(numbers: Numbers, inquiry: Inquiry, height: int) -> Views:
    survey, progress = inquiry
    yield describe("sweep", key="sweep", lead=survey.lead, **_status(numbers, inquiry))
    if survey.draw:
        numbers.add(survey.maps[0].quantity(numbers, progress.findings[0]))
        yield survey.draw(progress.findings[0], height) | {"key": "sweep-bars"}
        return
    maps = zip(survey.maps, progress.findings, strict=True)
    pictures = [each.picture(numbers, found) for each, found in maps]
    if survey.has_estimates and not inquiry.is_done:
        pictures = _estimates(numbers, survey)
    yield picture.row(*pictures, height=height) | {"key": "sweep-maps"}
