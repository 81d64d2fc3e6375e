"""How the learning rate changes during a run. Steps count from 1."""

import math

SCHEDULES = {"cosine": "Cosine", "paper": "As in 2017", "constant": "Constant"}
FINAL_SHARE = 0.02  # of the peak, where the cosine ends


def paper_rate(step: int, d_model: int, warmup: int) -> float:
    """From the 2017 paper: a straight rise for `warmup` steps, then a fall as 1 / sqrt(step)."""
    return d_model**-0.5 * min(step**-0.5, step * warmup**-1.5)


def learning_rate(schedule: str, step: int, steps: int, warmup: int, peak: float) -> float:
    if schedule == "constant":
        return peak
    # The paper's curve is scaled to the chosen peak, so its d_model makes no difference.
    if schedule == "paper":
        return peak * paper_rate(step, 1, warmup) / paper_rate(warmup, 1, warmup)
    if step <= warmup:
        return peak * step / warmup
    fallen = (1 - math.cos(math.pi * (step - warmup) / (steps - warmup))) / 2
    return peak * (1 - fallen * (1 - FINAL_SHARE))
