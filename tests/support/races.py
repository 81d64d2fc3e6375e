"""Races that write little."""

import pytest

from transformer.training import memorizing


@pytest.fixture
def short_races(monkeypatch):
    monkeypatch.setattr(memorizing, "RECITAL_TOKENS", 6)
    monkeypatch.setattr(memorizing.Share, "checks", 2)
