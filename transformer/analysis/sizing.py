"""How large a model is and what it costs to run, from its config alone."""

from transformer.model import Config

FLOAT_BYTES = 4
VOCABULARY_MULTIPLE = 64
TRAINING_PASSES = 3  # A forward pass, and a backward pass that costs as much as two.
GPT3_TRAINING_FLOPS = 3.14e23  # Brown et al. (2020), table D.1


def padded_vocabulary(size: int) -> int:
    """GPUs multiply fastest when sizes are multiples of 64, so unused rows are often added."""
    return -(-size // VOCABULARY_MULTIPLE) * VOCABULARY_MULTIPLE


def _attention_layers(config: Config) -> int:
    cross = config.decoder_layers if config.has_cross_attention else 0
    return sum(config.stacks.values()) + cross


def _mlp_layers(config: Config) -> int:
    return sum(config.stacks.values()) if config.mlp else 0


def _attention_matrices(config: Config) -> int:
    return 2 * config.d_model * (config.n_heads + config.n_kv_heads) * config.d_head


def _up_projections(config: Config) -> int:
    """A gated feed-forward layer has a second one, for its gate."""
    return 2 if config.gated else 1


def _mlp_matrices(config: Config) -> int:
    """The weights that one token uses. In a mixture, these are the router and its experts."""
    neurons = config.d_mlp
    if config.experts:
        neurons = config.d_mlp // config.experts * config.experts_per_token
    return ((_up_projections(config) + 1) * neurons + config.experts) * config.d_model


def idle_parameters(config: Config) -> int:
    """The weights of the experts that a token is not sent to."""
    whole = ((_up_projections(config) + 1) * config.d_mlp + config.experts) * config.d_model
    return _mlp_layers(config) * (whole - _mlp_matrices(config))


def _position_parameters(config: Config) -> int:
    positions = {
        "learned": config.position_rows * config.d_model,
        "relative": config.relative_buckets * config.n_heads,
    }
    per_stack = positions.get(config.positions, 0) + config.segments * config.d_model
    return len(config.stacks) * per_stack


def _attention_parameters(config: Config) -> int:
    per_layer = _attention_matrices(config)
    if config.attn_bias:
        if config.qkv_bias:
            per_layer += (config.n_heads + 2 * config.n_kv_heads) * config.d_head
        if config.attn_output_bias:
            per_layer += config.d_model
    return _attention_layers(config) * per_layer


def _mlp_parameters(config: Config) -> int:
    per_layer = _mlp_matrices(config)
    if config.mlp_bias:
        per_layer += _up_projections(config) * config.d_mlp + config.d_model
    return _mlp_layers(config) * per_layer + idle_parameters(config)


def _norm_parameters(config: Config) -> int:
    norms = _attention_layers(config) + _mlp_layers(config)
    if config.embed_norm:
        norms += len(config.stacks)
    if config.norm_place == "pre":  # each stack then ends with a norm
        norms += len(config.stacks)
    if config.output_transform:
        norms += 1
    dimensions = norms * config.d_model
    if config.qk_norm:
        dimensions += _attention_layers(config) * 2 * config.d_head
    # A layer norm has a gain and a bias for each dimension. RMSNorm has only the gain.
    return dimensions * {"layer": 2, "rms": 1, "none": 0}[config.norm]


def _output_parameters(config: Config) -> int:
    count = 0 if config.tied else config.n_outputs * config.d_final
    if config.output_bias:
        count += config.n_outputs
    if config.output_transform or config.pooler:
        count += (config.d_model + 1) * config.d_model
    return count


def _input_parameters(config: Config) -> dict[str, int]:
    if config.reads_images:  # the projection's bias and the class token are one more row each
        return {"patch projection and class token": (config.d_patch + 2) * config.d_model}
    return {"token table": (2 if config.target_table else 1) * config.vocab_size * config.d_model}


def parameters_by_part(config: Config) -> dict[str, int]:
    return {
        **_input_parameters(config),
        "position and segment tables": _position_parameters(config),
        "attention": _attention_parameters(config),
        "feed-forward": _mlp_parameters(config),
        "norms": _norm_parameters(config),
        "output layer": _output_parameters(config),
    }


def weight_bytes(config: Config) -> int:
    return FLOAT_BYTES * sum(parameters_by_part(config).values())


def flops_per_token(config: Config, length: int) -> int:
    """A multiply and an add per product in the matrices, with `length` tokens in each stack."""
    mixing = 2 * length * config.n_heads * config.d_head  # its scores, then its weighted values
    products = _attention_layers(config) * (_attention_matrices(config) + mixing)
    products += _mlp_layers(config) * _mlp_matrices(config) + config.d_patch * config.d_model
    if config.output_transform:
        products += config.d_model**2
    if config.predicts:
        products += config.n_outputs * config.d_final
    return 2 * products


def training_flops(config: Config, tokens: int, length: int) -> int:
    """Training on `tokens` tokens, in texts of `length`: about 6 × weights × tokens.

    Each product of the forward pass costs two more in the backward pass, one for the gradient
    of each of its factors.
    """
    return TRAINING_PASSES * flops_per_token(config, length) * tokens


def decoding_flops(config: Config, new: int, length: int, source: int = 0) -> int:
    """One step of a decoder that runs `new` of its `length` tokens. The rest are cached."""
    heads = config.n_heads * config.d_head
    per_token, of_source = _attention_matrices(config) + 2 * length * heads, 0
    if config.mlp:
        per_token += _mlp_matrices(config)
    if config.has_cross_attention:
        per_token += 2 * config.d_model * heads + 2 * source * heads
        if new == length:  # with nothing cached, the source's keys and values are made too
            of_source = source * 2 * config.d_model * config.n_kv_heads * config.d_head
    layers = config.decoder_layers * (new * per_token + of_source)
    return 2 * (layers + config.vocab_size * config.d_model)


def attention_bytes(config: Config, length: int) -> int:
    """Every head's attention weights. They grow with the square of the length."""
    return FLOAT_BYTES * _attention_layers(config) * config.n_heads * length**2


def kv_cache_bytes(config: Config, length: int) -> int:
    """The KV cache grows in step with the length. An encoder has none."""
    layers = config.decoder_layers * (2 if config.has_cross_attention else 1)
    return FLOAT_BYTES * 2 * layers * config.n_kv_heads * config.d_head * length


def trace_bytes(config: Config, length: int) -> int:
    """Roughly what a trace keeps."""
    per_attention = 3 * config.d_model + 4 * config.n_heads * config.d_head
    per_mlp = 3 * config.d_model + 2 * _up_projections(config) * config.d_mlp
    if config.experts:
        per_mlp += config.d_mlp
    per_token = _attention_layers(config) * per_attention + _mlp_layers(config) * per_mlp
    return FLOAT_BYTES * per_token * length + attention_bytes(config, length)
