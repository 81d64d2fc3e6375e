"""The passes that are waiting for one model are run as one: see trace/packing.py."""

from concurrent.futures import Future
from dataclasses import dataclass, field

from transformer.model.transformer import Transformer
from transformer.trace.packing import Pass, record_packed
from transformer.trace.trace import Trace
from transformer.ui.work.accelerator import ACCELERATOR
from transformer.ui.work.scheduler import SCHEDULER

MOST_TOKENS = 256  # in one batch: attention costs the square of this


@dataclass
class _Batch:
    passes: list[Pass]
    traces: Future[list[Trace]] = field(default_factory=Future)

    def has_room_for(self, own: Pass) -> bool:
        return sum(len(each.new_ids) for each in [*self.passes, own]) <= MOST_TOKENS


_forming: dict[Transformer, _Batch] = {}  # only touched within a turn


def _lead(network: Transformer, batch: _Batch) -> None:
    """The first to ask lets the others bring their passes, and then runs them all."""
    _forming[network] = batch
    try:
        SCHEDULER.let_pages_go_first()
        if _forming.get(network) is batch:
            del _forming[network]
        passes = batch.passes
        traces = ACCELERATOR.run(network, lambda on: record_packed(on, passes), len(passes))
        batch.traces.set_result(traces)
    except BaseException as error:  # everyone in the batch must hear of it
        batch.traces.set_exception(error)


def record(network: Transformer, own: Pass) -> Trace:
    if not (SCHEDULER.is_urgent and own.can_be_packed(network)):
        return ACCELERATOR.run(network, own.record)
    with SCHEDULER.take():
        if (batch := _forming.get(network)) and batch.has_room_for(own):
            place = len(batch.passes)
            batch.passes.append(own)
            with SCHEDULER.aside():
                return batch.traces.result()[place]
        _lead(network, batch := _Batch([own]))
        return batch.traces.result()[0]
