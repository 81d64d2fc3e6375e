"""Models that belong to one visitor's choices: built, trained or edited by hand.

Each is kept under a key made of those choices, so no visitor can change what another sees.
"""

import copy
from dataclasses import replace
from functools import lru_cache

from transformer.analysis import sizing
from transformer.api import Model
from transformer.checkpoints import by_hand
from transformer.checkpoints.memory import require_room, size_in_words
from transformer.checkpoints.registry import SHORT_NAMES, Source
from transformer.checkpoints.seeded import seeded_transformer
from transformer.checkpoints.sources import config_of, open_tokenizer
from transformer.errors import InputError
from transformer.model.config import Config
from transformer.recent import Recent
from transformer.text.tokenizer import Tokenizer
from transformer.text.whole_words import END, OPEN_VOCABULARY, START, WordTokenizer, vocabulary_for
from transformer.ui.models.altered import broken
from transformer.views.choices import Choices
from transformer.views.hand_edits import parse_edits
from transformer.views.models import BUILT
from transformer.ui.models.cache import MODELS
from transformer.views.models import TRAINED
from transformer.ui.work.limits import limits
from transformer.views.models import LoadedModel
from transformer.views.choices.recipe import SCALES
from transformer.views.choices.recipe import Recipe
from transformer.ui.models.trained import trained
from transformer.ui.models.trained import trained_source

PROBE_TOKENS = 128
GPT2_VOCABULARY = 50_257
BYTES_PER_TOKEN = 600  # of a tokenizer in memory: measured at 350 for GPT-2 and 1,000 for T5

cached_config = lru_cache(maxsize=32)(config_of)
_tokenizers = Recent[tuple[Tokenizer, int]](3e8, 16, lambda kept: kept[1] * BYTES_PER_TOKEN)


def cached_tokenizer(source: Source) -> Tokenizer:
    if (kept := _tokenizers.get(source)) is None:
        kept = _tokenizers.put(source, (open_tokenizer(source), cached_config(source).vocab_size))
    return kept[0]


def lenders() -> dict[str, Source]:
    """The models on disk, whose tokenizers and shapes can be borrowed."""
    offers = list(MODELS.offers.items())
    return {
        name: source
        for name, source in offers
        if name not in (BUILT, TRAINED) and MODELS.is_ready(name)
    }


def _lender(name: str) -> Source:
    if name not in lenders():
        raise InputError(f"This design borrows from “{name[:60]}”, which is not on this computer.")
    return MODELS.offers[name]


def config_for(recipe: Recipe) -> Config:
    like = cached_config(_lender(recipe.like)) if recipe.like else None
    if recipe.tokenizer == "words":
        return recipe.config(len(OPEN_VOCABULARY), like)
    if recipe.tokenizer == "gpt2":  # known without its files, so that it can be sized offline
        return recipe.config(GPT2_VOCABULARY, like)
    return recipe.config(cached_config(_lender(recipe.tokenizer)).vocab_size, like)


def require_buildable(recipe: Recipe) -> Config:
    config = config_for(recipe)
    weights, trace = sizing.weight_bytes(config), sizing.trace_bytes(config, PROBE_TOKENS)
    for what, size, limit in (
        ("its weights", weights, limits().built_bytes),
        (f"a trace of {PROBE_TOKENS} tokens", trace, limits().trace_bytes),
    ):
        if size > limit:
            raise InputError(
                f"Too large to run here: {what} would take {size_in_words(size)}, and the limit "
                f"is {size_in_words(limit)}."
            )
    require_room(config)
    if recipe.tokenizer != "words":
        _lender(recipe.tokenizer)
    return config


def _tokenizer_for(recipe: Recipe) -> Tokenizer:
    if recipe.tokenizer == "words":
        return WordTokenizer(OPEN_VOCABULARY, START, END)
    tokenizer = copy.copy(cached_tokenizer(_lender(recipe.tokenizer)))
    if tokenizer.start_id is None:  # it may now have to start an encoder-decoder's decoder
        tokenizer.start_id = (*tokenizer.end_ids, 0)[0]
    return tokenizer


def built(choices: Choices) -> LoadedModel:
    recipe = Recipe.parse(choices.recipe)

    def build() -> Model:
        network = seeded_transformer(require_buildable(recipe), recipe.seed, SCALES[recipe.init])
        return Model(network, _tokenizer_for(recipe))

    return MODELS.keep(MODELS.offers[BUILT], (BUILT, str(recipe)), build)


def knowing_the_words(loaded: LoadedModel, text: str) -> LoadedModel:
    """With whole words, the visitor's own words are given places in the vocabulary."""
    if getattr(loaded.model.tokenizer, "vocabulary", ()) != OPEN_VOCABULARY:
        return loaded
    model, vocabulary = copy.copy(loaded.model), vocabulary_for(text)
    model.tokenizer = WordTokenizer(vocabulary, START, END)
    return replace(loaded, model=model, key=(loaded.key, vocabulary))


def edited_by_hand(choices: Choices) -> LoadedModel:
    settings = (choices.preset == "paper", choices.hand_seed)

    def build() -> Model:
        network = by_hand.build(*settings, parse_edits(choices.edits))
        return Model(network, by_hand.tokenizer())

    return MODELS.keep(SHORT_NAMES["by-hand"], ("by-hand", settings, choices.edits), build)


def source_of(choices: Choices) -> Source:
    """The chosen model, before it is loaded."""
    own = trained_source(choices) if choices.model == TRAINED else None
    return own or MODELS.offers[choices.model]


def chosen(choices: Choices) -> LoadedModel:
    makers = {BUILT: built, TRAINED: trained, "by-hand": edited_by_hand}
    whole = (
        makers[choices.model](choices) if choices.model in makers else MODELS.load(choices.model)
    )
    text = f"{choices.text} {choices.target} {choices.batch} {choices.second}"
    loaded = knowing_the_words(broken(whole, choices), text)
    return replace(loaded, whole=loaded.whole and knowing_the_words(whole, text))
