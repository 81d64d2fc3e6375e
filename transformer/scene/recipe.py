"""The design of a random Transformer, in a form short enough to go in a link."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import quote, unquote

from transformer.analysis.sizing import padded_vocabulary
from transformer.checkpoints.registry import Source
from transformer.checkpoints.seeded import RANDOM_CONFIG, RANDOM_IMAGE_CONFIG
from transformer.errors import InputError
from transformer.model.config import Activation, Config, NormKind, NormPlace, Positions
from transformer.scene.settings import Settings, between, one_of
from transformer.text.whole_words import OPEN_VOCABULARY

if TYPE_CHECKING:
    from transformer.scene.models import Models

# These sizes are listed here, so that a design can be sized without downloading a tokenizer.
KNOWN_VOCABULARIES = {"words": len(OPEN_VOCABULARY), "gpt2": 50_257}
IMAGES = "images"  # as `stacks`: an encoder that reads patches, and labels the picture
SCALES = {"standard": 1.0, "small": 0.5, "large": 2.0, "unit": None}  # see seeded_transformer


@dataclass
class Recipe(Settings):
    stacks: str = one_of("decoder", "encoder", "encoder-decoder", IMAGES)
    layers: int = between(4, 1, 128)
    width: int = between(64, 2, 32_768)
    heads: int = between(4, 1, 128)
    head_size: int = between(16, 1, 512)
    mlp: int = between(256, 1, 131_072)
    experts: int = between(0, 0, 256)  # with experts, `mlp` is the size of each
    chosen: int = between(2, 1, 16)  # how many experts each token is sent to
    positions: str = one_of("sinusoidal", "learned", "rotary", "relative", "none")
    norm: str = one_of("layer", "rms", "none")
    place: str = one_of("pre", "post")
    activation: str = one_of("gelu", "gelu_tanh", "relu", "silu")
    init: str = one_of(*SCALES)
    tokenizer: str = "words"  # or the name of a model
    pad: bool = False
    tied: bool = False
    seed: int = between(0, 0, 999_999)
    like: str = ""  # a model to copy the remaining settings from, such as biases and context

    def __str__(self) -> str:
        return ",".join(f"{name}:{quote(value)}" for name, value in self.changed().items())

    @classmethod
    def parse(cls, text: str) -> "Recipe":
        return cls.from_link(_fields_in(text))

    @classmethod
    def as_read(cls, text: str) -> str:
        """The text itself if all of it is valid, and otherwise the design that it is read as."""
        given = _fields_in(text)
        is_valid = given.keys() <= {*cls.names()} and not cls.objections(given)
        return text if is_valid else str(cls.parse(text))

    @classmethod
    def twin_of(cls, name: str, config: Config) -> "Recipe":
        """The recipe for an untrained model with the same shape as this one."""
        twin = cls(like=name, tokenizer=name, tied=config.tied, stacks=config.kind)
        if config.reads_images:
            twin = cls(like=name, stacks=IMAGES)
        twin.update(
            {
                "layers": max(config.stacks.values()),
                "width": config.d_model,
                "heads": config.n_heads,
                "head_size": config.d_head,
                "mlp": config.d_mlp // (config.experts or 1),
                "experts": config.experts,
                "chosen": config.experts_per_token or twin.chosen,
                "positions": config.positions,
                "norm": config.norm,
                "place": config.norm_place,
                "activation": config.activation,
            }
        )
        return twin

    @property
    def reads_images(self) -> bool:
        return self.stacks == IMAGES

    def model_copied(self, models: "Models") -> Source | None:
        """The model named by `like`, unless it reads text and the design images, or the reverse."""
        is_for_images = self.like in models.offers and models.described(self.like).reads_images
        if not self.like or is_for_images != self.reads_images:
            return None
        is_ready = is_for_images and models.is_ready(self.like)
        return models.offers[self.like] if is_ready else lender(models, self.like)

    def buildable(self, models: "Models") -> Config:
        """The design's config. Raises InputError if it cannot be built on this computer."""
        models.require_buildable(config := self.config(models))
        if self.tokenizer != "words" and not self.reads_images:
            lender(models, self.tokenizer)
        return config

    def config(self, models: "Models") -> Config:
        source = self.model_copied(models)
        like = models.config_of(source) if source else None
        if self.reads_images:
            return self._with_layers(like or RANDOM_IMAGE_CONFIG, encoder_layers=self.layers)
        vocabulary = KNOWN_VOCABULARIES.get(self.tokenizer) or (
            models.config_of(lender(models, self.tokenizer)).vocab_size
        )
        base = like or RANDOM_CONFIG
        depths = dict.fromkeys(self.stacks.split("-"), self.layers)
        if like and like.kind == self.stacks and self.layers == max(like.stacks.values()):
            depths = like.stacks  # its two stacks may differ in depth
        return self._with_layers(
            base,
            vocab_size=padded_vocabulary(vocabulary) if self.pad else vocabulary,
            encoder_layers=depths.get("encoder", 0),
            decoder_layers=depths.get("decoder", 0),
            parallel=base.parallel and self.place == "pre" and len(depths) == 1,
            labels=(),
            labelled="each",
            pooler=None,
            pooling=base.pooling if len(depths) == 1 else "none",
            pad_id=None,  # the design may have another tokenizer
            pad_position=False,
            target_table=base.target_table and len(depths) == 2,
            tied=self.tied,
        )

    def _with_layers(self, base: Config, **others: Any) -> Config:
        """The base, with the design's layers in place of its own, and with these other changes."""
        heads_per_kv_head = base.n_heads // base.n_kv_heads
        return replace(
            base,
            d_model=self.width,
            n_heads=self.heads,
            n_kv_heads=self.heads
            if self.heads % heads_per_kv_head
            else self.heads // heads_per_kv_head,
            d_head=self.head_size,
            d_mlp=self.mlp * (self.experts or 1),
            experts=self.experts,
            experts_per_token=min(self.chosen, self.experts),
            mlp_bias=base.mlp_bias and not self.experts,
            positions=cast(Positions, self.positions),
            norm=cast(NormKind, self.norm),
            norm_place=cast(NormPlace, self.place),
            activation=cast(Activation, self.activation),
            rotary_slowdown=base.rotary_slowdown if self.head_size == base.d_head else None,
            **others,
        )


def _fields_in(text: str) -> dict[str, str]:
    pairs = (pair.partition(":") for pair in text.split(",") if pair)
    return {name: unquote(value) for name, _, value in pairs}


def lender(models: "Models", name: str) -> Source:
    """The model that a design borrows its tokenizer or its settings from."""
    if name not in (on_disk := models.on_disk()):
        raise InputError(f"This design borrows from “{name[:60]}”, which is not on this computer.")
    return on_disk[name]


PRESETS = {
    "Small": Recipe(),
    "The 2017 base model": Recipe(
        stacks="encoder-decoder",
        layers=6,
        width=512,
        heads=8,
        head_size=64,
        mlp=2048,
        place="post",
        activation="relu",
        tied=True,
    ),
    "Mixture of experts": Recipe(mlp=128, experts=8),
    "Vision Transformer": Recipe(stacks=IMAGES, positions="learned"),
    "Billions of weights": Recipe(
        layers=32,
        width=4096,
        heads=32,
        head_size=128,
        mlp=16_384,
        positions="rotary",
        tokenizer="gpt2",
        pad=True,
    ),
}
