"""A map of a sweep's results, which fills in as the sweep goes."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from torch import Tensor

from transformer.analysis.address import Cell
from transformer.analysis.numbers import Numbers
from transformer.analysis.quantity import CellByCell, Index
from transformer.analysis.sweep import Findings, Trials
from transformer.trace.entry import Entry
from transformer.views.components import controls, picture
from transformer.views.components.description import Description, Views, describe


class Map(NamedTuple):
    sweep: Trials
    entry: Entry
    shown: Callable[[Tensor], Tensor]  # from the scores to the map's values
    operands: Callable[[int, int], dict[str, Cell]]
    edited: str = ""  # the operand that is the score after the edit, if not the first

    def quantity(self, numbers: Numbers, findings: Findings | None = None) -> CellByCell:
        """A cell that the sweep has not come to gets a pass of its own."""
        findings = findings or self.sweep.blank()
        waiting = ~findings.done  # before the scores, which the sweep writes first
        values = self.shown(findings.scores).masked_fill(waiting, 0)

        def read(*index: Index) -> Tensor:
            if len(index) < 2 or not waiting[index]:
                return values[index]
            operands = self.operands(*index)  # type: ignore[arg-type]
            edited = operands[self.edited or next(iter(operands))]
            return self.shown(numbers[edited.name].read(*edited.at))

        return CellByCell(self.entry, self.sweep.shape, read, self.operands)

    def picture(self, numbers: Numbers, findings: Findings) -> picture.Picture:
        waiting = ~findings.done
        made = picture.matrix(numbers, numbers.add(self.quantity(numbers, findings)).entry.name)
        made.scale.unclip()  # the few strong cells are the point
        made.hidden, made.hidden_as = waiting if waiting.any() else None, "not tried yet"
        return made


class Survey(NamedTuple):
    """The maps that answer one question, and what is said before and after they are made."""

    key: Hashable  # all that they depend on
    maps: Sequence[Map]
    invitation: str
    finding: Callable[[list[Tensor]], str]
    lead: Sequence[Description | str] = ()
    draw: Callable[[Findings, int], Description] | None = None  # in place of its one map


class Progress(NamedTuple):
    findings: Sequence[Findings]
    is_running: bool = False
    problem: str = ""
    can_start: bool = True


def _status(survey: Survey, progress: Progress) -> Description:
    done = sum(int(found.done.sum()) for found in progress.findings)
    total = sum(found.done.numel() for found in progress.findings)
    if done == total:
        maps = zip(survey.maps, progress.findings, strict=True)
        text = survey.finding([each.shown(found.scores).nan_to_num() for each, found in maps])
        return {"state": "done", "text": text, "controls": []}
    if progress.is_running:
        cancel = controls.button("Cancel", controls.act("cancel_sweep"))
        text = f"{done:,} of {total:,} edits"
        return {"state": "running", "text": text, "share": done / total, "controls": [cancel]}
    start = controls.button("Continue" if done else "Sweep", controls.act("sweep"), True)
    stopped = f"Stopped after {done:,} of {total:,} edits." if done else survey.invitation
    return {
        "state": "problem" if progress.problem else "waiting",
        "text": progress.problem or stopped,
        "controls": [start] * progress.can_start,
    }


def so_far(numbers: Numbers, survey: Survey, progress: Progress, height: int) -> Views:
    yield describe("sweep", key="sweep", lead=survey.lead, **_status(survey, progress))
    if survey.draw:
        numbers.add(survey.maps[0].quantity(numbers, progress.findings[0]))
        yield survey.draw(progress.findings[0], height) | {"key": "sweep-bars"}
        return
    maps = zip(survey.maps, progress.findings, strict=True)
    pictures = [each.picture(numbers, found) for each, found in maps]
    yield picture.row(*pictures, height=height) | {"key": "sweep-maps"}
