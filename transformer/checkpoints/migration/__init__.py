"""All that models saved in older formats need, so that other code knows only today's format.

Nothing on disk is changed. A paused run that is saved again keeps its data as it was first stored.
"""

from typing import Any

from transformer.checkpoints.migration.pair_files import pairs_as_first_read
from transformer.datafiles.pairs import Pair

# The fields that each format added, with the values that earlier models implicitly had. These
# must never change, even if the defaults for a new model do.
ADDED_FIELDS: dict[int, dict[str, dict[str, Any]]] = {
    2: {
        "config": {
            "parallel": False,
            "qk_norm": False,
            "rotary_share": 1.0,
            "attn_output_bias": True,
            "experts": 0,
            "experts_per_token": 0,
            "labels": [],
            "labelled": "each",
            "pooler": None,
        },
        "history": {"baselines": [], "held_out": "end", "data_format": "file"},
        "plan": {"head_size": 0, "baseline": "", "experts": 0, "balance": True, "rank": 0},
        "check": {"load": []},
    },
    3: {
        "config": {
            "target_table": False,
            "pad_id": None,
            "pad_position": False,
            "pooling": "none",
            "unit_length": False,
            "qkv_bias": True,
            "patch_size": 0,
            "patch_mean": False,
            "image_height": 0,
            "image_width": 0,
            "pixel_scale": 1 / 255,
            "pixel_mean": [0.5, 0.5, 0.5],
            "pixel_std": [0.5, 0.5, 0.5],
        },
        "history": {
            "used_gpu": False,
            "data_hash": "",
            "measures": {},
            "base_step": 0,
            "pairs": [],
            "shares": None,
        },
        "plan": {"beta": 0.1, "reward": "right", "excerpt": 0},
        "check": {"reply_tokens": 16, "seconds": [], "measures": {}, "recitals": []},
        "curve": {"has_diverged": False, "measures": [], "recitals": []},
    },
}
TAB_PAIRS = "pairs"  # format 2's `data_format`: a source, a tab and a target on each line


def _completed(stored: Any, part: str, version: int) -> Any:
    """Anything that is not a JSON object is damage, which whoever reads it will report."""
    if not isinstance(stored, dict):
        return stored
    for later_version, added in ADDED_FIELDS.items():
        if version < later_version:
            stored = added.get(part, {}) | stored
    return stored


def current_config(stored: Any, version: int) -> Any:
    """The `config` of a glassformer.json, with every field of today's format."""
    return _completed(stored, "config", version)


def current_history(stored: Any, version: int) -> Any:
    """The `history` of a glassformer.json, with every field of today's format."""
    if not isinstance(stored, dict):
        return stored
    history = dict(_completed(stored, "history", version))
    for name, part in (("plan", "plan"), ("result", "check")):
        if name in history:
            history[name] = _completed(history[name], part, version)
    for name, part in (("checks", "check"), ("baselines", "curve")):
        if isinstance(history.get(name), list):
            history[name] = [_completed(each, part, version) for each in history[name]]
    return history


def older_pairs(task: str, data_format: str, data: str) -> list[Pair] | None:
    """A paused run's pairs, if they are stored as format 1 or 2 stored them. Otherwise None.

    Those formats left out an instruction that was too long, where today's runs cut it short.
    """
    if task in ("translation", "instruct") and data_format == TAB_PAIRS:
        rows = (line.partition("\t") for line in data.split("\n") if line)
        return [(source, target) for source, _, target in rows]
    if task == "translation" and data_format == "file" and data:  # format 1 kept the user's file
        return pairs_as_first_read(data)
    return None
