"""The learning rate of the 2017 paper: a straight rise for `warmup` steps, then a slow fall.

    rate = d_model ** -0.5 * min(step ** -0.5, step * warmup ** -1.5)

Check it with: python examples/check.py warm_up
"""


def learning_rate(step: int, d_model: int, warmup: int) -> float:
    """The rate for one step of training. Steps count from 1."""
    # 1. Write the two curves apart: one grows with the step, and one shrinks.
    # 2. They cross at step == warmup. Which one do you want before that, and which after?
    # 3. A wider model takes smaller steps.
    raise NotImplementedError
