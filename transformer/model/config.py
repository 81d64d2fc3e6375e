"""Everything that makes one Transformer differ from another, apart from its weights.

The sizes are those of the paper's table 3. The fields' names are part of the saved format.
"""

import math
from dataclasses import dataclass, fields, replace
from typing import Literal, get_args

from transformer.errors import InputError, require_whole_number

NormKind = Literal["layer", "rms", "none"]
NormPlace = Literal["pre", "post"]
Positions = Literal["learned", "sinusoidal", "rotary", "relative", "none"]
Activation = Literal["relu", "gelu", "gelu_tanh", "silu", "tanh"]
Labelled = Literal["each", "first", "last"]
Pooling = Literal["none", "mean", "first", "last", "max"]

MAX_LAYERS = 512
LARGEST_SIZE = 2**24
LARGEST_IMAGE_SIDE = 4096
COLOURS = 3  # red, green and blue


@dataclass(frozen=True, kw_only=True)
class Config:
    vocab_size: int
    context: int  # the most tokens that one stack reads
    d_model: int  # the length of each token's vector
    n_heads: int
    n_kv_heads: int  # fewer than n_heads is grouped-query attention (GQA)
    d_head: int  # the paper's d_k: the length of a query, key or value in one head
    d_mlp: int  # the paper's d_ff: the neurons in a feed-forward network
    encoder_layers: int = 0  # these see the whole text
    decoder_layers: int = 0  # these see only what came before, and the encoder if there is one

    # An image model reads square patches in place of tokens: see PatchEmbedding. Its token table
    # has just one row, for the class token.
    patch_size: int = 0  # the side of a patch, in pixels. 0: the model reads text
    image_height: int = 0
    image_width: int = 0
    pixel_scale: float = 1 / 255
    pixel_mean: tuple[float, ...] = (0.5, 0.5, 0.5)  # of red, green and blue, once they are scaled
    pixel_std: tuple[float, ...] = (0.5, 0.5, 0.5)

    norm: NormKind = "layer"
    norm_place: NormPlace = "pre"  # before each sublayer, or after its residual addition
    norm_eps: float = 1e-5
    parallel: bool = False  # attention and feed-forward side by side: see ParallelBlock
    qk_norm: bool = False  # see QKNormAttention

    positions: Positions = "sinusoidal"
    position_base: float = 10_000.0  # sinusoidal and RoPE: sets the slowest wave
    rotary_slowdown: tuple[float, ...] | None = None  # per pair, to stretch a model's context
    rotary_share: float = 1.0  # RoPE turns only this part of each head
    relative_buckets: int = 32
    relative_max_distance: int = 128
    segments: int = 0  # rows in the "which sentence is this?" table
    embed_norm: bool = False
    target_table: bool = False  # an encoder-decoder's decoder has a token table of its own
    pad_id: int | None = None  # the padding token, for a model that treats it apart
    pad_position: bool = False  # padding is not counted as a position: see `position_ids`

    scale_scores: bool = True  # divide q.k by sqrt(d_k)
    fixed_divisor: float | None = None  # divide by this instead
    causal_mask: bool = True  # False lets a decoder see ahead
    residual: bool = True  # False: a sublayer's output replaces the stream instead of adding to it
    mlp: bool = True
    attn_bias: bool = True
    attn_output_bias: bool = True  # False: only Q, K and V have one
    qkv_bias: bool = True  # False: only the output has one
    activation: Activation = "gelu"
    gated: bool = False  # with silu, this is SwiGLU
    mlp_bias: bool = True
    experts: int = 0  # if any, the d_mlp neurons are shared out among them: see MixtureOfExperts
    experts_per_token: int = 0

    predicts: bool = True  # False: the model ends at its vectors, with no logits
    tied: bool = True  # weight tying: the token table also turns vectors back into logits
    output_transform: bool = False  # one more dense layer, activation and norm before the logits
    output_scale: float = 1.0
    output_bias: bool = False
    labels: tuple[str, ...] = ()  # a classifier's logits are for these, and not for tokens
    labelled: Labelled = "each"  # every token gets a label, or one token's stands for the text
    pooler: Activation | None = None  # see Pooler
    patch_mean: bool = False  # an image's label is read from its patches too: see with_patch_mean
    pooling: Pooling = "none"  # how a sentence model makes one vector of all its tokens' vectors
    unit_length: bool = False  # that vector is then scaled to a length of 1

    def __post_init__(self) -> None:
        for name in (
            "vocab_size",
            "context",
            "d_model",
            "n_heads",
            "n_kv_heads",
            "d_head",
            "d_mlp",
        ):
            require_whole_number(name, getattr(self, name), 1, LARGEST_SIZE)
        for name in ("encoder_layers", "decoder_layers", "segments", "experts"):
            require_whole_number(name, getattr(self, name), 0, MAX_LAYERS)
        require_whole_number("relative_buckets", self.relative_buckets, 4, LARGEST_SIZE)
        exact_distances = self.relative_buckets // 2
        require_whole_number(
            "relative_max_distance", self.relative_max_distance, exact_distances + 1, LARGEST_SIZE
        )
        for name in ("norm_eps", "position_base", "output_scale", "rotary_share"):
            value = getattr(self, name)
            if not isinstance(value, int | float) or not 0 < value < math.inf:
                raise InputError(f"{name} must be a number above 0, not {value!r}.")
        for name, kind in (
            ("norm", NormKind),
            ("norm_place", NormPlace),
            ("positions", Positions),
            ("activation", Activation),
            ("labelled", Labelled),
            ("pooling", Pooling),
        ):
            if getattr(self, name) not in get_args(kind):
                raise InputError(f"{name} must be one of {', '.join(get_args(kind))}.")
        for flag in fields(self):
            if flag.type is bool and not isinstance(getattr(self, flag.name), bool):
                raise InputError(f"{flag.name} must be true or false, without quotes.")
        if not self.stacks:
            raise InputError("A model needs at least one encoder or decoder layer.")
        if self.n_heads % self.n_kv_heads:
            raise InputError(
                f"{self.n_heads} heads cannot share {self.n_kv_heads} KV heads evenly."
            )
        if self.pooler not in (None, *get_args(Activation)) or (self.labels and self.tied):
            raise InputError("A classifier needs a known activation, and a table of its own.")
        if self.pools and (self.predicts or self.has_cross_attention):
            raise InputError("Pooling takes the place of an output layer, after a single stack.")
        if self.pad_position and (self.pad_id is None or self.decoder_layers):
            raise InputError("Only an encoder with a padding token can give it its own position.")
        if self.target_table and not self.has_cross_attention:
            raise InputError("Only an encoder-decoder can have a second token table.")
        if self.experts:
            require_whole_number("experts_per_token", self.experts_per_token, 1, self.experts)
            if self.d_mlp % self.experts or self.mlp_bias:
                raise InputError(
                    f"{self.experts} experts need an equal share each of the {self.d_mlp:,} "
                    "feed-forward neurons, and no biases."
                )
        if self.parallel and (self.norm_place == "post" or self.has_cross_attention):
            raise InputError("A parallel block needs pre-norm, and has no cross-attention.")
        if self.positions == "rotary" and self.d_rotary not in range(2, self.d_head + 1, 2):
            raise InputError(
                "Rotary positions (RoPE) turn pairs of numbers, so the head size d_k must be even."
            )
        if self.patch_mean and not (self.reads_images and self.labels):
            raise InputError("Only an image classifier can read the mean of its patches.")
        if self.reads_images:
            self._check_image_settings()

    def _check_image_settings(self) -> None:
        require_whole_number("patch_size", self.patch_size, 1, LARGEST_IMAGE_SIDE)
        for name in ("image_height", "image_width"):
            require_whole_number(name, getattr(self, name), self.patch_size, LARGEST_IMAGE_SIDE)
        if self.decoder_layers or self.predicts_tokens or self.vocab_size != 1:
            raise InputError("An image model is an encoder, whose only token is the class token.")
        if self.context != 1 + math.prod(self.patch_grid):
            raise InputError("An image model's context is its patches and the class token.")

    @property
    def reads_images(self) -> bool:
        return self.patch_size != 0

    @property
    def patch_grid(self) -> tuple[int, int]:
        """The rows and columns of patches."""
        return self.image_height // self.patch_size, self.image_width // self.patch_size

    @property
    def d_patch(self) -> int:
        """How many numbers the pixels of one patch have."""
        return COLOURS * self.patch_size**2

    def for_images(self, height: int, width: int) -> "Config":
        """The same image model, for images of another size."""
        patches = (height // self.patch_size) * (width // self.patch_size)
        return replace(self, image_height=height, image_width=width, context=1 + patches)

    @property
    def stacks(self) -> dict[str, int]:
        """The stacks that exist, in running order, with their depths."""
        depths = {"encoder": self.encoder_layers, "decoder": self.decoder_layers}
        return {stack: depth for stack, depth in depths.items() if depth}

    @property
    def first_stack(self) -> str:
        return "encoder" if self.encoder_layers else "decoder"

    @property
    def last_stack(self) -> str:
        return "decoder" if self.decoder_layers else "encoder"

    @property
    def has_cross_attention(self) -> bool:
        return bool(self.encoder_layers and self.decoder_layers)

    def is_causal(self, stack: str) -> bool:
        return stack == "decoder" and self.causal_mask

    def token_table_of(self, stack: str) -> str:
        """The name of the table in which that stack looks its tokens up."""
        return "target_table" if stack == "decoder" and self.target_table else "token_table"

    @property
    def position_rows(self) -> int:
        """The rows of a learned position table. Padding's own row, if it has one, comes last."""
        return self.context + 1 if self.pad_position else self.context

    def kv_head_of(self, head: int) -> int:
        return head * self.n_kv_heads // self.n_heads

    @property
    def d_rotary(self) -> int:
        return int(self.d_head * self.rotary_share)

    @property
    def n_outputs(self) -> int:
        return len(self.labels) or self.vocab_size

    @property
    def d_final(self) -> int:
        """The length of the vector from which the logits are made."""
        return 2 * self.d_model if self.patch_mean else self.d_model

    @property
    def predicts_tokens(self) -> bool:
        return self.predicts and not self.labels

    @property
    def pools(self) -> bool:
        """Whether it is a sentence model, which ends in one vector for the whole text."""
        return self.pooling != "none"

    @property
    def kind(self) -> str:
        return "-".join(self.stacks)

    @property
    def score_divisor(self) -> float:
        return (self.fixed_divisor or math.sqrt(self.d_head)) if self.scale_scores else 1.0
