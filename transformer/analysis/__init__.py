"""Pure functions of a trace."""

from transformer.analysis.address import Cell, call, parse
from transformer.analysis.derived_gradients import grad_of
from transformer.analysis.derived_output import PROBABILITIES, probabilities_name
from transformer.analysis.numbers import Numbers
from transformer.analysis.prediction import default_position
