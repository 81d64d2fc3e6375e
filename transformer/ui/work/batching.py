"""Work on the CPU that can pause between matrix products, and passes that share them.

On a short text, a product's time goes into reading the matrix, so the passes that are waiting for
one model run in step, and each matrix is read once for them all. Each is a greenlet: the model's
code is run as it is, and knows nothing of this.
"""

import time
from collections.abc import Callable
from contextvars import copy_context
from typing import Any, TypeVar, cast

import torch
from greenlet import getcurrent, greenlet
from torch import Tensor

from transformer import kernels
from transformer.ui.work.scheduler import SCHEDULER

Result = TypeVar("Result")

MOST_TOKENS = 192  # in one batch
FIRST_SECONDS, LATER_SECONDS = 0.12, 0.04  # that work may take before others get a turn


class _Work:
    def __init__(self, work: Callable[[], Any]) -> None:
        self.work, self.context = work, copy_context()
        self.runner: Any = None
        self.wanted: tuple[Tensor, Tensor, Tensor | None] | None = None  # a product's operands
        self.product: Tensor | None = None
        self.result: Any = None
        self.error: BaseException | None = None
        self.is_done = False

    def _run(self, multiply: kernels.Product) -> None:
        kernels.INSTEAD.set(multiply)
        try:
            self.result = self.work()
        except BaseException as error:  # it is raised again on the thread that asked
            self.error = error
        self.is_done, self.wanted = True, None

    def resume(self, multiply: kernels.Product) -> None:
        if self.runner is None:
            self.runner = greenlet(self._run)
            self.runner.gr_context = self.context
        self.runner.switch(multiply)


class _Batch:
    def __init__(self) -> None:
        self.works: list[_Work] = []
        self.tokens, self.has_started, self._deadline = 0, False, 0.0

    def _multiply(self, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        own = next(work for work in self.works if work.runner is getcurrent())
        is_shared = len(self.works) > 1
        if is_shared or time.monotonic() > self._deadline:
            own.wanted = (x, weight, bias) if is_shared else None
            with torch.no_grad():  # which belongs to the thread, so it must be put back on return
                getcurrent().parent.switch()
        product, own.product = own.product, None
        return kernels.own_product(x, weight, bias) if product is None else product

    def _share_products(self) -> None:
        asking = [(work, *work.wanted) for work in self.works if work.wanted]
        alike = [each for each in asking if each[2] is asking[0][2]]
        if alike[1:]:
            rows = [x.reshape(-1, x.shape[-1]) for _, x, _, _ in alike]
            whole = kernels.own_product(torch.cat(rows), *alike[0][2:])
            for (work, x, _, _), part in zip(alike, whole.split([*map(len, rows)]), strict=True):
                work.product = part.clone().view(*x.shape[:-1], -1)  # or each would keep them all

    def advance(self) -> None:
        seconds = LATER_SECONDS if self.has_started else FIRST_SECONDS
        self.has_started, self._deadline = True, time.monotonic() + seconds * len(self.works)
        while unfinished := [work for work in self.works if not work.is_done]:
            for work in unfinished:
                with torch.set_grad_enabled(len(self.works) == 1):
                    work.resume(self._multiply)
            with torch.no_grad():
                self._share_products()
            if time.monotonic() > self._deadline:
                return


_forming: dict[int, _Batch] = {}  # by network


def run(network: object, work: Callable[[], Result], tokens: int | None = None) -> Result:
    """With `tokens`, the work is a plain pass over that many, and may be joined by others."""
    if SCHEDULER.is_on_device_thread:
        return work()
    own = _Work(work)
    with SCHEDULER.take():
        batch = _Batch()
        if tokens is not None and tokens < MOST_TOKENS:
            earlier = _forming.get(id(network))
            has_room = (
                earlier and not earlier.has_started and earlier.tokens + tokens <= MOST_TOKENS
            )
            _forming[id(network)] = batch = earlier if earlier and has_room else batch
            batch.tokens += tokens
        batch.works.append(own)
        while not own.is_done:
            if batch.has_started or tokens is not None:
                with SCHEDULER.aside():
                    pass  # those who are waiting go first, and bring their own passes
            if not own.is_done:
                SCHEDULER.run(batch.advance)
        if _forming.get(id(network)) is batch:
            del _forming[id(network)]
    if own.error:
        raise own.error
    return cast(Result, own.result)
