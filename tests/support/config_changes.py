"""Values to try for each key of config.json that Hugging Face's transformers reads.

These tables do not decide which keys are walked: a recording does. A key that it finds and that has
no entry here fails the walk, until someone has found out what it means.
"""

from tests.support.oracle import LINEAR_ROPE, LLAMA3_ROPE

PAD = 7  # the last token of the walk's text


def each(value, keys):
    return dict.fromkeys(keys.split(), value)


# Settings for training, for speed, for other heads or of transformers' own machinery. They are all
# changed at once, and transformers must still run.
HARMLESS = {
    **each(0.3, "attention_dropout attention_probs_dropout_prob attn_pdrop classifier_dropout"),
    **each(0.3, "dropout dropout_rate embd_pdrop hidden_dropout hidden_dropout_prob qa_dropout"),
    **each(0.3, "resid_pdrop seq_classif_dropout summary_first_dropout router_aux_loss_coef"),
    **each(0.3, "init_std initializer_factor initializer_range"),
    **each(False, "summary_proj_to_labels summary_use_proj use_cache _post_init_done"),
    **each(True, "gradient_checkpointing output_hidden_states output_cross_attentions"),
    **each(True, "output_attentions _output_attentions"),
    **each("eager", "attn_implementation _attn_implementation _attn_implementation_internal"),
    **each("eager", "experts_implementation _experts_implementation"),
    **each("eager", "_experts_implementation_internal"),
    **each("other", "name_or_path _name_or_path _commit_hash vision_aspect_ratio"),
    **each("full", "vision_feature_layer vision_feature_select_strategy"),
    **each({}, "base_model_ep_plan base_model_fsdp_plan base_model_pp_plan base_model_tp_plan"),
    **each({}, "sub_configs_defaults"),
    **each("bfloat16", "dtype torch_dtype"),
    **each(3, "bos_token_id eos_token_id start_token_id"),
    **each(0.3, "drop_path_rate layerscale_value"),
    **each(False, "apply_layernorm reshape_hidden_states"),
    "encoder_stride": 2,
    "chunk_size_feed_forward": 1,
    "ignore_keys_at_rope_validation": ["other"],
    "label2id": {"z": 0},
    "mtp_layer_types": ["full_attention"],
    "pretraining_tp": 2,
    "summary_activation": "tanh",
    "summary_type": "mean",
    "transformers_version": "4.1.0",
}

ROPES = [{"rope_theta": 30.0}, LINEAR_ROPE, LLAMA3_ROPE, {"full_attention": LINEAR_ROPE}]
ROPE_TYPES = ["default", "linear", "llama3", "dynamic", "yarn"]

# Each of these is tried alone.
CHANGES = {
    **each([96], "hidden_size n_embd d_model dim"),
    **each([2], "num_attention_heads n_head n_heads num_heads"),
    **each([1], "num_hidden_layers n_layer n_layers num_layers"),
    **each([32], "intermediate_size n_inner d_ff hidden_dim"),
    **each([12], "head_dim d_kv"),
    **each([50], "vocab_size max_position_embeddings n_positions"),
    **each([1], "num_key_value_heads num_decoder_layers num_experts_per_tok max_window_layers"),
    **each([3], "num_local_experts type_vocab_size"),
    **each([0.5], "layer_norm_eps layer_norm_epsilon rms_norm_eps"),
    **each([1.7], "attention_multiplier embedding_multiplier logits_scaling residual_multiplier"),
    **each(["relu", "gelu_new", "mish"], "activation activation_function hidden_act dense_act_fn"),
    "feed_forward_proj": ["gelu", "gated-gelu", "gated-silu", "gated-mish"],
    "relative_attention_max_distance": [6],
    "relative_attention_num_buckets": [12],
    **each([True, False], "is_causal is_encoder_decoder attention_bias"),
    **each([True], "is_decoder add_cross_attention mlp_bias is_gated_act"),
    **each([False], "token_classification_bias"),
    **each([True, False], "tie_word_embeddings scale_decoder_outputs use_parallel_residual"),
    **each([True, False], "scale_attn_weights scale_attn_by_inverse_layer_idx"),
    **each([True], "reorder_and_upcast_attn sinusoidal_pos_embds use_sliding_window"),
    **each([True], "output_router_logits"),
    "return_dict": [False],
    "pad_token_id": [0, PAD],
    "decoder_start_token_id": [3],
    # Rotary positions
    **each(ROPES, "rope_parameters rope_scaling"),
    **each(ROPE_TYPES, "rope_parameters.rope_type rope_parameters.type"),
    **each([30.0], "rope_theta rotary_emb_base default_theta rope_parameters.rope_theta"),
    **each([0.5, 0.4], "partial_rotary_factor rotary_pct rope_parameters.partial_rotary_factor"),
    **each([2.0], "rope_parameters.factor rope_parameters.low_freq_factor"),
    **each([8], "original_max_position_embeddings rope_parameters.high_freq_factor"),
    "rope_parameters.original_max_position_embeddings": [8],
    "default_rope_type": ["linear"],
    "_rope_type_labels": [["rope_theta"]],
    # Layers that see or keep only a part of the text
    **each([3, 4096], "sliding_window attention_chunk_size"),
    "layer_types": [["full_attention"] * 2, ["full_attention", "sliding_attention"]],
    "mlp_layer_types": [["dense", "sparse"]],
    "kv_sharing_modes": [["full", "reuse"]],
    "per_layer_config": [{"1": {"hidden_act": "relu"}}],
    # Images
    "image_size": [20, [12, 20]],
    "patch_size": [2, 3, [2, 2], [2, 4]],
    "num_channels": [1],
    "mlp_ratio": [3],
    **each([True, False], "qkv_bias use_swiglu_ffn use_mask_token"),
    **each([["stage1"]], "out_features _out_features stage_names"),
    **each([[1]], "out_indices _out_indices"),
    "pooler_act": ["relu"],
    "pooler_output_size": [8],
    # Classifiers
    "id2label": [dict(enumerate("wxyz"))],
    "num_labels": [4],
    "problem_type": ["single_label_classification"],
    # What is loaded, and how
    "architectures": [["AnotherModel"]],
    "model_type": ["mamba"],
    "auto_map": [{"AutoModel": "own.Code"}],
    "quantization_config": [{"quant_method": "gptq", "bits": 4}],
    "configuration_files": [["config.4.0.0.json"]],
    "transformers_weights": ["other.safetensors"],
    "fusion_config": [{"patch_embeddings": True}],
    **each([{"pad_token_id": PAD}], "decoder generator text_config text_encoder"),
    **each([{}], "attribute_map sub_configs _heterogeneity_spec is_heterogeneous"),
}
