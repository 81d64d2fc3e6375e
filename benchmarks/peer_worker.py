"""Runs a peer, in the peers' own environment: TransformerLens pins an older transformers.

Each line read is a text. `bertviz` answers with a line of HTML in JSON, and `lens` with a count.
"""

import json
import sys

import torch


def bertviz(folder: str) -> None:
    import transformers
    from bertviz import model_view

    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder, attn_implementation="eager")
    for line in sys.stdin:
        ids = tokenizer(json.loads(line), return_tensors="pt").input_ids
        attentions = model(ids, output_attentions=True).attentions
        view = model_view(attentions, tokenizer.convert_ids_to_tokens(ids[0]), html_action="return")
        print("answer", json.dumps(view.data), flush=True)


def lens(folder: str) -> None:
    from transformer_lens.model_bridge import TransformerBridge

    model = TransformerBridge.boot_transformers(folder, device="cpu")
    for line in sys.stdin:
        _, cache = model.run_with_cache(model.to_tokens(json.loads(line), prepend_bos=False))
        print("answer", len(cache), flush=True)


if __name__ == "__main__":
    with torch.no_grad():
        {"bertviz": bertviz, "lens": lens}[sys.argv[1]](sys.argv[2])
