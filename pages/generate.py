from transformer.analysis import PROBABILITIES
from transformer.generation import Decoder, write
from transformer.generation.beams import beam_search
from transformer.generation.cache import KVCache
from transformer.ui.bridge import formula_and_code, headed, show, side_by_side
from transformer.ui.state import current, current_scene
from transformer.ui.state.generation import advance
from transformer.views import beam_tree
from transformer.views.notices import does_not_apply

scene = current_scene()
if not (scene.config.decoder_layers and scene.config.predicts_tokens):
    why = (
        "Writing needs a decoder that predicts the next token. This model reads a whole text at "
        "once and has no next token to give."
    )
    raise does_not_apply(scene, f"{scene.loaded.source.title} cannot generate", why, "gpt2")

TABS = {"": "One token at a time", "beams": "Beam search"}
begin = headed(scene, "Generate", TABS)

if scene.tab(TABS) == "beams":
    begin(
        "Greedy decoding takes the likeliest token each time, and cannot take it back. Beam search "
        "keeps a few texts going, so a weaker start can still win.",
        *beam_tree.sliders(scene),
    )
    tree = beam_tree.Tree(scene)
    show(tree.drawing(400), tree.results(130))
    formula_and_code(scene, [PROBABILITIES], beam_search)
else:
    generation = advance(current(), scene)
    begin(
        "The model writes one token, reads it, and goes again. Click a written token to see what "
        "else it might have been, and take another branch.",
        *generation.scrubbers(),
    )
    show(generation.buttons())
    side_by_side([14, 8], generation.text(), generation.cost())
    side_by_side([8, 6, 8], generation.alternatives(), generation.attention(), generation.cache())
    if not generation.writing.is_playing:
        show(generation.cost_curves())
    formula_and_code(scene, [PROBABILITIES], write, Decoder.logits_after, KVCache.__call__)
