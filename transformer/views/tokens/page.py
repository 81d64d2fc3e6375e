"""The Tokens page."""

from transformer.scene.scene import Scene
from transformer.scene.selection import Suggestion
from transformer.text.byte_pairs import replay_merges
from transformer.views.common.shown_patch import suggest_patch
from transformer.views.common.source import formula_and_code
from transformer.views.components import Description, Views, controls, heading, side_by_side
from transformer.views.host import Host
from transformer.views.page import ScenePage
from transformer.views.tokens import image, pictures, words
from transformer.views.tokens.choices import TokenChoices

TABS = {"split": "This text", "compare": "Compare tokenizers"}


def _stack_control(scene: Scene) -> list[Description]:
    if not scene.config.has_cross_attention:
        return []
    stacks = {"encoder": "Encoder", "decoder": "Decoder"}
    return [controls.segments("Part", "tokens_of", scene.stack, stacks)]


def _text(scene: Scene, host: Host) -> Views:
    if scene.tab(TABS) == "split":
        word = pictures.word_at(pictures.words_of(scene), scene.token)
        yield heading(words.one_text(scene, word), *_stack_control(scene))
        yield side_by_side([6, 5], pictures.pieces(scene, word), pictures.building(scene, word))
    else:
        found = pictures.compare(scene)
        yield heading(words.comparison(found.splits), *_stack_control(scene))
        yield pictures.comparison(scene, found)

    tokenizer = type(scene.tokenizer)
    if scene.tokenizer.method == "byte-pair encoding":
        formula = r"\text{merge next: } \text{argmin}_{\text{adjacent } a,\,b}\ \text{rank}(a, b)"
        yield formula_and_code(scene, host, [], tokenizer.split, replay_merges, formula=formula)
    else:
        formula = r"\text{ids} = [\,\text{vocabulary}[\,\text{piece}\,] \text{ for each piece}\,]"
        yield formula_and_code(
            scene, host, [], tokenizer.split, tokenizer.build_steps, formula=formula
        )


def draw(scene: Scene, choices: TokenChoices, host: Host) -> Views:
    yield image.draw(scene, host) if scene.config.reads_images else _text(scene, host)


def suggest(scene: Scene, choices: TokenChoices) -> Suggestion:
    return suggest_patch(scene) if scene.config.reads_images else pictures.suggest(scene, choices)


PAGE = ScenePage(
    path="tokens",
    choices=TokenChoices,
    draw=draw,
    tabs=TABS,
    image_tabs={},
    part=lambda config, shared, own: own.tokens_of,
    stack_choice="tokens_of",
    suggest=suggest,
)
