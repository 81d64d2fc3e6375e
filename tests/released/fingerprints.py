"""A few numbers that stand for an array, so that the recordings stay small."""

import numpy

RELATIVE, ABSOLUTE = 2e-3, 1e-5  # other processors round float32 differently


def rounded(value):
    return float(f"{value:.5g}")


def fingerprint(values):
    """Its size, its root mean square, and two sums that weigh each place differently."""
    flat = numpy.nan_to_num(numpy.asarray(values, float).ravel(), posinf=0, neginf=0)
    sums = [flat @ numpy.cos(pace * numpy.arange(flat.size)) for pace in (0.7, 2.3)]
    return [flat.size, *(rounded(x / flat.size**0.5) for x in (numpy.linalg.norm(flat), *sums))]


def same_array(old, new):
    within = RELATIVE * old[1] + ABSOLUTE
    return old[0] == new[0] and numpy.allclose(old[1:], new[1:], rtol=0, atol=within)


def same_number(old, new):
    return bool(numpy.isclose(new, old, rtol=RELATIVE, atol=5 * ABSOLUTE, equal_nan=True))
