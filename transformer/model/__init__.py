"""The maths, and nothing else. Start at transformer.py and follow the calls.

"The paper" is Vaswani et al. (2017), "Attention Is All You Need". Shape comments use its names,
d_model and d_k, and leave out the batch axis: every step accepts one in front, and none needs it.
"""

from transformer.model.config import Config
from transformer.model.tap import Tap, untapped, within
from transformer.model.transformer import Transformer
