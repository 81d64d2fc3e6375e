"""A small random Llama that stands in for SmolLM2, so that LoRA runs take a moment."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import transformers as hf

from tests.support import oracle
from tests.support.reader import CachingModels
from transformer import load
from transformer.api import Model
from transformer.checkpoints import sources
from transformer.checkpoints.registry import SHORT_NAMES, TUNABLE
from transformer.device import CPU
from transformer.scene.models import LoadedModel
from transformer.training import starting
from transformer.training.material import typed_pairs
from transformer.training.plan import plan_for

PAIRS = """\
The cat was | purring softly. | cross.
User: Is it far? | No, it is close. | Yes.
The tea is | hot. | stone cold.
We had | fun. | none.
The sky looks | clear. | very grey.
User: Ready? | Yes! | Never."""


@cache
def small_llamas():
    """Ours and Hugging Face's, with the same weights."""
    with TemporaryDirectory() as folder:
        oracle.save_tiny("llama-linear", Path(folder))
        theirs = oracle.open_with(hf.LlamaForCausalLM, folder).requires_grad_(False)
        return load(folder, "cpu").network, theirs


@pytest.fixture
def small_base(monkeypatch):
    ours = small_llamas()[0]
    monkeypatch.setattr(sources, "_shared", {TUNABLE: ours})
    monkeypatch.setattr(starting, "config_of", lambda _: ours.config)
    return ours


class SmallBaseModels(CachingModels):
    def load(self, name):
        if name != TUNABLE:
            return super().load(name)
        model = Model(small_llamas()[0], oracle.our_tokenizer(TUNABLE), CPU)
        return LoadedModel(SHORT_NAMES[name], model, self, "small base")


def preference_trainer(text=PAIRS, **changes):
    plan = plan_for("preference", **{"steps": 4, "rate": 0.02, "context": 64} | changes)
    return starting.start(plan, typed_pairs(text), CPU)
