# ALIAS: this whole file
from transformer.trace import intervention

Swapped = intervention.Intervened
swapping, unswapped = intervention.intervening, intervention.without_interventions
