"""Sinusoidal positions: give each place in the text its own pattern of waves.

    table[position, 2m]     = sin(position / 10000 ** (2m / width))
    table[position, 2m + 1] = cos(position / 10000 ** (2m / width))

Check it with: python examples/check.py positions
"""

from torch import Tensor


def sinusoidal_positions(length: int, width: int) -> Tensor:
    """Return [length, width]. The width is even, and positions count from 0."""
    # 1. Start with torch.zeros(length, width). Two plain loops are fine.
    # 2. Columns come in pairs, a sine and then a cosine, and both use the same angle.
    # 3. Row 0 should come out as 0 1 0 1 ...
    raise NotImplementedError
