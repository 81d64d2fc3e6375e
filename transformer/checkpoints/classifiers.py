"""Recognise a checkpoint that was fine-tuned to choose one label, for its input or each token."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from transformer.checkpoints.families.family import Classifier, Family
from transformer.errors import InputError
from transformer.model import Config


def classifier_of(settings: dict[str, Any], family: Family) -> Classifier | None:
    """The checkpoint's classifier head, if any.

    A head that gives scores, or several labels at once, is not run, because a softmax over its
    outputs would mislead.
    """
    classes = str(settings.get("architectures"))
    if settings.get("problem_type") not in (None, "single_label_classification"):
        return None
    if family.image_processor_class:
        return family.classifier if "ForImageClassification" in classes else None
    if "ForTokenClassification" in classes:
        return family.tagger
    return family.classifier if "ForSequenceClassification" in classes else None


def with_classifier(
    config: Config, settings: dict[str, Any], head: Classifier, keys: Collection[str], count: int
) -> tuple[Config, dict[str, str]]:
    """The config with `count` labels, and the checkpoint's names for the modules that they add."""
    names = settings.get("id2label")
    names = names if isinstance(names, dict) else {}
    pad_id = config.pad_id
    if head.labelled == "last":  # the label is read at the last token that is not padding
        pad_id = settings.get("pad_token_id")
        if not isinstance(pad_id, int | None):
            raise InputError(f"config.json cannot be used: pad_token_id = {pad_id!r} is not an id.")
    config = replace(
        config,
        labels=tuple(str(names.get(str(at), f"LABEL_{at}")) for at in range(count)),
        labelled=head.labelled,
        pad_id=pad_id,
        pooler=head.activation,
        patch_mean=head.patch_mean,
        predicts=True,
        tied=False,
        output_transform=False,
        output_bias=f"{head.table}.bias" in keys,
    )
    modules = {"output_table": head.table, "output_bias": f"{head.table}.bias"}
    return config, modules | {"pooler.dense": head.pooler}
