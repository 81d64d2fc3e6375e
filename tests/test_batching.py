"""Visitors' passes share their products, and long work lets others in."""

import threading

import pytest
import torch

from tests import oracle
from tests.test_turns import wait_until
from transformer import kernels
from transformer.analysis.heads import text_scores
from transformer.analysis.numbers import Numbers
from transformer.trace.inputs import Inputs
from transformer.trace.recording import record
from transformer.trace.reuse import record_from
from transformer.ui.work import batching
from transformer.ui.work.scheduler import SCHEDULER
from transformer.views.attention import _grown_by_rows

TEXTS = ("The cat sat on the mat", "Hello", "It was a dark and stormy night, and")


def all_at_once(*works):
    """As pages run: each in a turn, and all in the queue before the first begins."""
    results = {}

    def in_turn(at):
        with SCHEDULER.take():
            try:
                results[at] = works[at]()
            except ValueError as error:
                results[at] = error

    threads = [threading.Thread(target=in_turn, args=[at]) for at in range(len(works))]
    with SCHEDULER.take():
        for count, thread in enumerate(threads, start=1):
            thread.start()
            wait_until(lambda count=count: len(SCHEDULER._waiting) >= count)
    for thread in threads:
        thread.join()
    return results


@pytest.mark.parametrize("name", ["gpt2", "bert"])
def test_waiting_passes_read_each_matrix_once_and_equal_hugging_faces(name, monkeypatch):
    model, products, own = oracle.ours(name), [], kernels.own_product
    monkeypatch.setattr(kernels, "own_product", lambda *given: products.append(1) or own(*given))
    model.trace(TEXTS[0])
    alone = len(products)

    def failing():
        raise ValueError("its own")

    def asking(work):
        return lambda: batching.run(model.network, work, 10)

    traces = all_at_once(
        *(asking(lambda t=text: model.trace(t)) for text in TEXTS), asking(failing)
    )
    assert len(products) == 2 * alone and str(traces[3]) == "its own"
    for at, text in enumerate(TEXTS):
        weights = traces[at][f"{model.config.last_stack}.11.attn.pattern"]
        oracle.assert_close(weights, oracle.outputs(name, text).attentions[11][0], 1e-4)
        assert not weights.requires_grad


def test_long_work_gives_way_and_keeps_its_gradients(monkeypatch):
    monkeypatch.setattr(batching, "FIRST_SECONDS", 0)
    monkeypatch.setattr(batching, "LATER_SECONDS", 0)
    model = oracle.ours("tiny")
    results = all_at_once(
        lambda: batching.run(model.network, lambda: model.gradients(TEXTS[0])),
        lambda: batching.run(model.network, lambda: model.trace(TEXTS[1])["next_logits"]),
        lambda: SCHEDULER.run(torch.is_grad_enabled),
    )
    assert next(iter(results)) == 2 and results[2] and not results[1].requires_grad
    name = "decoder.0.attn.q"
    assert torch.equal(results[0][name], model.gradients(TEXTS[0])[name])


def test_a_long_texts_thumbnails_and_head_scores_grow_by_its_new_rows():
    model, ids, name = oracle.ours("gpt2"), tuple(range(1000, 1300)), "decoder.3.attn.pattern"
    earlier = record(model.network, model.tokenizer, Inputs((*ids[:290], 5, 6)), {})
    _grown_by_rows(earlier, name, 292)
    text_scores(earlier, "decoder", "attn")
    later = record_from(earlier, 290, model.network, Inputs(ids))
    assert {rows.shape[1] for rows in later.summaries.values()} == {290}
    weights = later[name]
    pooled = torch.nn.functional.max_pool2d(weights, 16, ceil_mode=True) * 254
    assert (_grown_by_rows(later, name, 300) - pooled).abs().max() < 0.6
    sink = text_scores(later, "decoder", "attn")["sink"][3]
    oracle.assert_close(sink, weights[:, -128:, 0].mean(dim=-1), 1e-5)
    oracle.assert_close(Numbers(later)[name].read(7), weights[7], 1e-6)
