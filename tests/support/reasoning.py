"""Chain-of-thought and reward runs that are small enough to make in a moment."""

import pytest

from transformer.training.reasoning import half_trained, sums, tasks


@pytest.fixture
def small_reasoning(monkeypatch):
    """Few sums are held out, and a reward run starts from whatever 25 steps have taught."""
    monkeypatch.setattr(sums, "HELD_OUT_SUMS", 40)
    monkeypatch.setattr(tasks, "SUMS_PER_CHECK", 20)
    monkeypatch.setattr(half_trained, "ENOUGH", 1e-9)
    monkeypatch.setattr(half_trained, "share", lambda _: 1.0)
    monkeypatch.setattr(half_trained, "USUAL_GAP", 25)
    monkeypatch.setattr(half_trained, "_kept", _SMALL_STARTS)


_SMALL_STARTS = type(half_trained._kept)(10**8, 8, lambda _: 1)


def totals_of(prompt):
    """The right working, by plain arithmetic."""
    digits = [int(digit) for digit in prompt.rstrip("=").split("+")]
    return "".join(str(sum(digits[:count]) % 10) for count in range(1, len(digits) + 1))
