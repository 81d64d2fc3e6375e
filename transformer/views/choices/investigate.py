"""The choices that belong to the Investigate page."""

from dataclasses import dataclass

from transformer.ui.settings import Settings, one_of


@dataclass
class InvestigateChoices(Settings):
    answer: str = ""  # the token to follow; empty: the likeliest
    rival: str = ""  # the token to weigh it against, if any
    ablated: str = ""  # the heads that are switched off, such as 8.10,cross.2.3
    ablation: str = one_of("zero", "mean")
    among: str = one_of("encoder", "decoder", "cross")  # where an encoder-decoder is edited
    second: str = ""  # the sentence to compare with
    compare: str = one_of("attention", "predictions", "vector", "patching")
    patch: str = one_of("resid_pre", "attn.out", "mlp.out")
