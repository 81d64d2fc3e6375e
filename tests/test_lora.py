"""The instruct task: what is scored, what is learned, and what is saved."""

import json

import pytest
import torch

import transformer
from tests import oracle
from tests.test_explain import check, walk
from transformer.analysis.address import Cell
from transformer.analysis.numbers import Numbers
from transformer.checkpoints import saved
from transformer.device import CPU
from transformer.errors import InputError
from transformer.training import evaluation
from transformer.training.material import typed_examples
from transformer.training.plan import plan_for
from transformer.training.starting import resume, start
from transformer.training.step import cross_entropy, learned_weights, logits_for

QUERY = "decoder.blocks.3.attn.query"


@pytest.fixture
def trainer(monkeypatch):
    monkeypatch.setattr(evaluation, "LONGEST_REPLY", 1)
    oracle.release()
    oracle.folder("smollm2")
    return start(plan_for("instruct", steps=3), typed_examples(), CPU)


def test_it_starts_as_its_base_and_scores_only_the_answer(trainer):
    assert sum(weight.numel() for weight in learned_weights(trainer.network).values()) == 230_400
    assert len(trainer.task.learned) == 12
    batch, tokenizer = trainer.task.batch(1, torch.Generator()), oracle.tokenizer("smollm2")
    text = "User: What is the capital of France?\nAssistant: Ahoy! That be Paris.<|endoftext|>"
    ids = tokenizer(text, return_tensors="pt").input_ids
    labels = ids.clone()
    labels[:, : len(tokenizer(text.partition(" Ahoy")[0]).input_ids)] = -100
    loss = cross_entropy(logits_for(trainer.network, batch), batch.labels)
    assert loss.item() == pytest.approx(
        oracle.theirs("smollm2")(ids, labels=labels).loss.item(), 1e-4
    )


def test_it_resumes_is_saved_small_and_opens_with_its_numbers_explained(trainer, tmp_path):
    frozen, work = trainer.run.base.get_parameter(f"{QUERY}.weight").clone(), trainer.work()
    next(work)
    saved.write(tmp_path, trainer.files())
    again = resume(saved.SavedModel(tmp_path), CPU)
    list(work), list(again.work())
    assert again.history.losses == pytest.approx(trainer.history.losses, abs=1e-4)
    assert trainer.run.base.get_parameter(f"{QUERY}.weight").equal(frozen)

    saved.write(tmp_path, files := trainer.files())
    assert sum(map(len, files.values())) < 1_000_000
    trace = transformer.load(tmp_path, "cpu").trace([{"role": "user", "content": "Hi"}])
    assert "".join(trace.labels) == "User: Hi\nAssistant:"
    with torch.no_grad():
        unmerged = trainer.network.unembed(trainer.network(torch.tensor(trace.ids)))
    oracle.assert_close(trace["logits"], unmerged, 1e-3)
    assert not trace.network.get_parameter(f"{QUERY}.weight").equal(frozen)
    names = [f"lora({part},{QUERY})" for part in ("a", "b", "frozen", "change")]
    assert "low_rank" in walk(trace, [*names, f"weight({QUERY}.weight)", "decoder.3.attn.q"], 3)
    assert check(Numbers(trace), Cell(f"weight({QUERY}.weight)", (0, 0))).working.line[1] == "+"

    index = json.loads(files[saved.INDEX])
    assert index["base"]["repository"] == "HuggingFaceTB/SmolLM2-135M"
    index["base"]["revision"] = "another"
    (tmp_path / saved.INDEX).write_text(json.dumps(index))
    with pytest.raises(
        InputError, match="belongs to HuggingFaceTB/SmolLM2-135M at revision another"
    ):
        transformer.load(tmp_path)


@pytest.mark.parametrize(
    ("typed", "problem"), [("a | b\n\nc", "Line 3"), ("a | b\na | c", "1 different question")]
)
def test_examples_that_cannot_be_used_say_why(typed, problem):
    with pytest.raises(InputError, match=problem):
        typed_examples(typed)
