"""The instruct task: what is scored, what is learned, and what is saved."""

import json

import pytest
import torch

import transformer
from tests.support import oracle
from tests.support.explanations import check, walk
from tests.support.paths import FORMATS
from transformer.analysis.address import Cell
from transformer.analysis.numbers import Numbers
from transformer.checkpoints import saved
from transformer.checkpoints.sources import tunable_tokenizer
from transformer.datafiles.conversations import Conversation
from transformer.datafiles.messages import Message
from transformer.device import CPU
from transformer.errors import InputError
from transformer.training import instructions
from transformer.training.batch import UNSCORED
from transformer.training.instructions import encode
from transformer.training.material import Material, typed_examples
from transformer.training.plan import plan_for
from transformer.training.starting import resume, start
from transformer.training.step import cross_entropy, learned_weights, logits_for

QUERY = "decoder.blocks.3.attn.query"


@pytest.fixture
def trainer(monkeypatch):
    monkeypatch.setattr("transformer.training.instructions.reply_tokens", lambda *_: 1)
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


CHAT = Conversation(
    (
        Message("system", "Write Python."),
        Message("user", "Add two."),
        Message("assistant", "def add(x):\n    return x + 2"),
        Message("user", "Are you sure?"),
        Message("assistant", "Yes."),
    )
)


def test_every_turn_is_read_as_the_chat_page_writes_it_and_only_the_assistants_are_scored():
    theirs, ours = oracle.tokenizer("smollm2"), tunable_tokenizer()
    ids, labels = encode(ours, CHAT, 128).ids_and_labels
    text = (
        "Write Python.\nUser: Add two.\nAssistant: def add(x):\n    return x + 2\n"
        "User: Are you sure?\nAssistant: Yes."
    )
    assert ids == theirs(text).input_ids
    prompt = ours.encode_chat([message._asdict() for message in CHAT.prompt])
    assert ids[: len(prompt)] == prompt
    scored = theirs.decode([label for label in labels if label != UNSCORED])
    assert scored == " def add(x):\n    return x + 2<|endoftext|> Yes.<|endoftext|>"
    for label, following in zip(labels, ids[1:], strict=False):
        assert label in (UNSCORED, theirs.eos_token_id, following)


def test_at_any_limit_the_start_is_kept_and_a_cut_answer_is_not_taught_to_end():
    oracle.folder("smollm2")
    tokenizer = tunable_tokenizer()
    whole_ids, whole_labels = encode(tokenizer, CHAT, 128).ids_and_labels
    for context in range(2, len(whole_ids) + 3):
        encoded = encode(tokenizer, CHAT, context)
        ids, labels = encoded.ids_and_labels
        assert (ids, labels) == (whole_ids[: len(ids)], whole_labels[: len(ids)])
        assert len(ids) < context and encoded.is_cut == (context <= len(whole_ids))
        assert set(whole_labels[len(ids) : context - 1]) <= {UNSCORED}


def test_what_does_not_fit_is_counted():
    oracle.folder("smollm2")
    pairs = [(f"What follows {n}?", f"It is {n + 1}.") for n in range(100)]
    pairs[:3] = [("Go on.", "and on " * 5000), ("Go on!", "and on " * 70), ("Why " * 200, "So.")]
    material = Material.of_conversations("a", [Conversation.of_pair(*pair) for pair in pairs])
    task = material.instructions(tunable_tokenizer(), 128)
    assert task.longest == 128 and task.account(steps=30, batch=2) == [
        "Cut short at 128 tokens: 2 examples.",
        "Left out, because the question alone fills 128 tokens: 1 example.",
        "It learns from 91, and holds out 8 to test itself on.",
        "In 30 steps it sees only 60 of them. To see them all takes 46 steps.",
    ]


def test_a_resumed_run_has_every_turn_and_line_break(monkeypatch, tmp_path):
    monkeypatch.setattr("transformer.training.instructions.reply_tokens", lambda *_: 1)
    monkeypatch.setattr(instructions, "UNSEEN", ("Hi",))
    oracle.folder("smollm2")
    chats = [
        CHAT._replace(messages=(Message("user", f"{n}\t\u2028?"), *CHAT.messages[2:]))
        for n in range(4)
    ]
    first = start(plan_for("instruct"), Material.of_conversations("a", chats), CPU)
    saved.write(tmp_path, first.files())
    assert resume(saved.SavedModel(tmp_path), CPU).task.encoded == first.task.encoded


def test_a_run_paused_in_format_2_ends_as_it_would_have(monkeypatch, tmp_path):
    """That release joined lines, left a long answer out, and then reached these losses."""
    monkeypatch.setattr("transformer.training.instructions.reply_tokens", lambda *_: 1)
    oracle.folder("smollm2")
    paused = resume(saved.SavedModel(FORMATS / "model-2-lora"), CPU)
    saved.write(tmp_path, paused.files())  # a second pause must change nothing either
    trainer = resume(saved.SavedModel(tmp_path), CPU)
    list(trainer.work())
    losses = [*trainer.history.losses, trainer.history.result.loss]
    assert losses == pytest.approx([3.27142, 3.28188, 3.12066, 3.06566, 3.22863], abs=1e-4)
