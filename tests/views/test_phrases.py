"""Numbers read well inside a sentence, and rounding never says all or nothing."""

import pytest

from transformer.views.common.phrases import figure, listing, percent


@pytest.mark.parametrize(
    ("number", "written"),
    [
        *[(0, "0"), (-0.031415, "−0.0314"), (99.96, "100"), (1250.4, "1,250"), (2.5, "2.5")],
        *[(3e-7, "3.00 × 10⁻⁷"), (-1.234e12, "−1.23 × 10¹²"), (float("-inf"), "−∞")],
    ],
)
def test_a_figure(number, written):
    assert figure(number) == written


@pytest.mark.parametrize(
    ("share", "written"),
    [
        *[(0, "0%"), (1e-5, "under 0.1%"), (0.024, "2.4%"), (0.0997, "10%"), (0.314, "31%")],
        *[(0.996, "99.6%"), (0.99999, "over 99.9%"), (1, "100%")],
    ],
)
def test_a_percentage(share, written):
    assert percent(share) == written


def test_a_list():
    assert listing(["a"]) == "a" and listing(["a", "b", "c"], "or") == "a, b or c"
