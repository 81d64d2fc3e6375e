"""Every tensor that a config produces: its axes, formula, inputs and meaning, in computing order.

Labels, explanations and the reference in docs/ all come from here. Each method below mirrors the
step of the same name in transformer/model/, and a test holds the two together.
"""

from collections.abc import Hashable, Iterable
from typing import Any, TypedDict, Unpack

from transformer.lru import LRUCache
from transformer.model import Config
from transformer.trace.entry import (
    DIMENSION,
    EXPERT,
    HEAD,
    HEAD_DIMENSION,
    KV_HEAD,
    LABEL,
    NEURON,
    VOCABULARY,
    Axis,
    Entry,
    tensor_name,
)
from transformer.trace.image import IMAGE_TOKENS, JOINED, image_entries, patch_mean_entries
from transformer.trace.sentence import sentence_entries

ACTIVATION_NAMES = {
    "relu": "ReLU",
    "gelu": "GELU",
    "gelu_tanh": "GELU",
    "silu": "SiLU",
    "tanh": "tanh",
}
SUBLAYER_NAMES = {"attn": "attention", "cross": "cross-attention", "mlp": "the feed-forward layer"}
BYTES_PER_ENTRY = 700


class Parts(TypedDict, total=False):
    """What to select by. A tuple means any of its values, and `layer=None` outside the layers."""

    stack: str | tuple[str, ...]
    layer: int | tuple[int | None, ...] | None
    sublayer: str | tuple[str, ...]
    step: str | tuple[str, ...]
    operation: str


class Catalogue(dict[str, Entry]):
    """Entries by name, in computing order."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        super().__init__((entry.name, entry) for entry in entries)
        self._selections: dict[Hashable, list[Entry]] = {}

    def select(self, **parts: Unpack[Parts]) -> list[Entry]:
        key = tuple(parts.items())
        if key not in self._selections:
            found = list(self.values())
            for part, wanted in key:
                allowed = wanted if isinstance(wanted, tuple) else (wanted,)
                found = [entry for entry in found if getattr(entry, part) in allowed]
            self._selections[key] = found
        return list(self._selections[key])

    def names(self, **parts: Unpack[Parts]) -> set[str]:
        """The names of the selected entries, as a set in which a tap can quickly look one up."""
        return {entry.name for entry in self.select(**parts)}


_catalogues = LRUCache[Catalogue](4e7, 32, lambda entries: len(entries) * BYTES_PER_ENTRY)


def catalogue(config: Config) -> Catalogue:
    return _catalogues.get(config) or _catalogues.put(config, _describe(config))


def _describe(config: Config) -> Catalogue:
    entries: dict[str, Entry] = {}
    memory = None
    for stack in config.stacks:
        describer = _StackDescriber(config, stack, entries)
        memory = describer.stack(memory)
    if config.predicts:
        describer.output(str(memory))
    if config.pools:
        entries |= {entry.name: entry for entry in sentence_entries(config, str(memory))}
    return Catalogue(entries.values())


def stack_output(config: Config, stack: str) -> str:
    """The name of the last tensor in a stack."""
    if config.norm_place == "pre" and config.norm != "none":
        return tensor_name(stack, None, "final_norm", "out")
    return tensor_name(stack, config.stacks[stack] - 1, "", "resid_post")


def kv_steps(config: Config) -> tuple[str, str]:
    """The keys and values of self-attention that later tokens read."""
    return "k_rot" if config.positions == "rotary" else unturned_step(config, "k"), "v"


def unturned_step(config: Config, letter: str) -> str:
    """The queries or keys just before RoPE would turn them."""
    return f"{letter}_norm.out" if config.qk_norm and config.norm != "none" else letter


def _affine(result: str, vectors: str, matrix: str, bias: bool) -> str:
    """xW, as in the paper: x is a row, and W has a row for each input. Torch stores Wᵀ."""
    return rf"{result} = {vectors}\,W_{{{matrix}}}" + (f" + b_{{{matrix}}}" if bias else "")


class _StackDescriber:
    """Each method adds its step's entries and returns the name of the step's result."""

    def __init__(self, config: Config, stack: str, entries: dict[str, Entry]) -> None:
        self.config, self.name, self.entries = config, stack, entries
        self.token = Axis("token", "tokens", stack)
        self.vectors = (self.token, DIMENSION)
        self.layer: int | None = None  # the one being described

    def add(self, sublayer: str, step: str, *description: Any, **details: Any) -> str:
        name = tensor_name(self.name, self.layer, sublayer, step)
        details |= {"stack": self.name, "layer": self.layer, "sublayer": sublayer, "step": step}
        self.entries[name] = Entry(name, *description, **details)
        return name

    def stack(self, memory: str | None) -> str:
        parts = self.embed()
        if self.config.positions == "relative":
            self.add(
                "",
                "position_bias",
                "Distance bias",
                (HEAD, *self.query_and_key(self.name)),
                "distance_bias",
                (),
                r"B_{h,i,j} = \text{table}\,[\,\text{bucket}(j - i),\ h\,]",
                "What head {0} adds to the score of {1} for {2}, for their distance alone.",
                role="attention",
                module=f"{self.name}.distance_table",
            )
        for layer in range(self.config.stacks[self.name]):
            self.layer = layer
            parts = (self.block(layer, parts, memory),)
        self.layer = None
        if self.config.norm_place == "post":
            return parts[0]
        return self.norm("final_norm", f"{self.name}.final_norm", parts[0], "the final norm")

    def query_and_key(self, key_stack: str) -> tuple[Axis, Axis]:
        return Axis("query token", "tokens", self.name), Axis("key token", "tokens", key_stack)

    def embed(self) -> tuple[str, ...]:
        config = self.config

        def lookup(what: str, table: str, formula: str, meaning: str) -> str:
            title = f"{what.capitalize()} embedding"
            return self.add(
                "embed", what, title, self.vectors, "lookup", (), formula, meaning, module=table
            )

        if config.reads_images:
            self.entries |= {entry.name: entry for entry in image_entries()}
            parts = [IMAGE_TOKENS]
        else:
            parts = [
                lookup(
                    "token",
                    config.token_table_of(self.name),
                    r"e_i = E_{\text{token}}[\,\text{id}_i\,]",
                    "Dimension {1} of the vector that stands for {0}, wherever it appears.",
                )
            ]
        place = "Dimension {1} of the vector that says where {0} stands."
        if config.positions == "learned":
            table = f"{self.name}.position_table"
            row = (
                r"\text{tokens before } i \text{ that are not padding}"
                if config.pad_position
                else "i"
            )
            parts.append(
                lookup("position", table, rf"p_i = E_{{\text{{position}}}}[\,{row}\,]", place)
            )
        if config.positions == "sinusoidal":
            parts.append(
                self.add(
                    "embed",
                    "position",
                    "Position encoding",
                    self.vectors,
                    "sinusoid",
                    (),
                    SINUSOID_FORMULA,
                    place,
                    settings=(config.d_model, config.position_base),
                )
            )
        if config.segments:
            parts.append(
                lookup(
                    "segment",
                    f"{self.name}.segment_table",
                    r"s_i = E_{\text{segment}}[\,\text{sentence}_i\,]",
                    "Dimension {1} of the vector that says which sentence {0} is in.",
                )
            )
        if not config.embed_norm:
            return tuple(parts)
        total = self.sum(
            "embed", "sum", "Embeddings, added", tuple(parts), "before the embedding norm"
        )
        return (self.norm("embed_norm", f"{self.name}.embed_norm", total, "the embedding norm"),)

    def sum(self, sublayer: str, step: str, title: str, parts: tuple[str, ...], when: str) -> str:
        terms = (self.entries[part].name_in_stack.replace("_", r"\_") for part in parts)
        formula = "x = " + " + ".join(rf"\texttt{{{term}}}" for term in terms)
        meaning = f"Dimension {{1}} of the vector for {{0}} {when}."
        return self.add(sublayer, step, title, self.vectors, "sum", parts, formula, meaning)

    def block(self, layer: int, parts: tuple[str, ...], memory: str | None) -> str:
        resid = self.sum("", "resid_pre", "Residual stream", parts, f"as it enters layer {layer}")
        if self.config.parallel:
            kinds = ("attn", "mlp") if self.config.mlp else ("attn",)
            parts = (*self.skip(resid), *(self.branch(layer, kind, resid, None) for kind in kinds))
            return self.sum("", "resid_post", "Residual stream", parts, f"after layer {layer}")
        resid = self.sublayer(layer, "attn", resid, "resid_mid", None)
        if memory is not None:
            resid = self.sublayer(layer, "cross", resid, "resid_cross", memory)
        if not self.config.mlp:
            return self.sum("", "resid_post", "Residual stream", (resid,), f"after layer {layer}")
        return self.sublayer(layer, "mlp", resid, "resid_post", None)

    def branch(self, layer: int, kind: str, vectors: str, memory: str | None) -> str:
        module = f"{self.name}.blocks.{layer}.{kind}"
        if self.config.norm_place == "pre":
            where = f"the norm before {SUBLAYER_NAMES[kind]} in layer {layer}"
            vectors = self.norm(f"{kind}_norm", f"{module}_norm", vectors, where)
        if kind == "mlp":
            return self.mlp(layer, module, vectors)
        return self.attention(layer, kind, module, vectors, memory or vectors)

    def skip(self, resid: str) -> tuple[str, ...]:
        return (resid,) if self.config.residual else ()

    def sublayer(self, layer: int, kind: str, resid: str, result: str, memory: str | None) -> str:
        where = f"{SUBLAYER_NAMES[kind]} in layer {layer}"
        parts = (*self.skip(resid), self.branch(layer, kind, resid, memory))
        if self.config.norm_place == "post":
            added = self.sum(kind, "sum", "Sum", parts, f"once {where} has added to it")
            module = f"{self.name}.blocks.{layer}.{kind}_norm"
            parts = (self.norm(f"{kind}_norm", module, added, f"the norm after {where}"),)
        return self.sum("", result, "Residual stream", parts, f"after {where}")

    def norm(self, name: str, module: str, vectors: str, where: str, within: str = "") -> str:
        """`within` is put before each step's name, for a norm inside a sublayer."""
        if self.config.norm == "none":
            return vectors
        centred = self.config.norm == "layer"
        inputs: tuple[str, ...] = (vectors,)
        axes = self.entries[vectors].axes
        whose, dimension = ("{1} in head {0}", "{2}") if axes[2:] else ("{0}", "{1}")
        if centred:
            mean = self.add(
                name,
                f"{within}mean",
                "Mean",
                axes[:-1],
                "mean",
                inputs,
                r"\mu = \tfrac{1}{d} \textstyle\sum_j x_j",
                f"The mean of the vector for {whose}, going into {where}.",
                role="norm",
            )
            inputs += (mean,)
        deviation, statistic = (
            (r"(x_j - \mu)", "standard deviation") if centred else ("x_j", "root mean square")
        )
        std = self.add(
            name,
            f"{within}std",
            statistic.capitalize(),
            axes[:-1],
            "std",
            inputs,
            rf"\sigma = \sqrt{{\tfrac{{1}}{{d}} \textstyle\sum_j {deviation}^2 + \varepsilon}}",
            f"The {statistic} of the vector for {whose}: what {where} divides by.",
            role="norm",
            range="positive",
        )
        return self.add(
            name,
            f"{within}out",
            "Normalized",
            axes,
            "norm",
            (*inputs, std),
            rf"y_j = \frac{{{deviation}}}{{\sigma}}\,\gamma_j" + (r" + \beta_j" if centred else ""),
            f"Dimension {dimension} of the vector for {whose} after {where}.",
            role=self.entries[vectors].role if within else "norm",
            module=module,
        )

    def attention(self, layer: int, kind: str, module: str, vectors: str, source: str) -> str:
        config = self.config
        query, key = self.query_and_key("encoder" if kind == "cross" else self.name)
        kv_head = HEAD if config.n_kv_heads == config.n_heads else KV_HEAD

        def project(role: str, head: Axis, tokens: Axis, read: str, purpose: str) -> str:
            letter = role[0].upper()
            return self.add(
                kind,
                role[0],
                f"{role.capitalize()} ({letter})",
                (head, tokens, HEAD_DIMENSION),
                "linear",
                (read,),
                _affine(letter, "x", letter, config.attn_bias and config.qkv_bias),
                f"Dimension {{2}} of the {role} for {{1}} in {head.title} {layer}.{{0}}: "
                f"{purpose}.",
                role=role,
                module=f"{module}.{role}",
            )

        def rotated(plain: str) -> str:
            entry = self.entries[plain]
            return self.add(
                kind,
                f"{entry.step[0]}_rot",
                f"Rotated {entry.role}",
                entry.axes,
                "rotate",
                (plain,),
                r"(x, y) \mapsto (x\cos\theta - y\sin\theta,\ y\cos\theta + x\sin\theta),"
                r"\quad \theta = i \cdot \text{base}^{-2m/d_k}",
                f"Dimension {{2}} of the {entry.role} for {{1}} in {entry.axes[0].title} "
                f"{layer}.{{0}}, turned by an angle that grows with its position.",
                role=entry.role,
            )

        q = project("query", HEAD, query, vectors, "what it is looking for")
        k = project("key", kv_head, key, source, "what it can be found by")
        v = project("value", kv_head, key, source, "what it hands over when it is read")
        if config.qk_norm:
            q = self.norm(
                kind, f"{module}.q_norm", q, f"the queries' norm in layer {layer}", "q_norm."
            )
            k = self.norm(
                kind, f"{module}.k_norm", k, f"the keys' norm in layer {layer}", "k_norm."
            )
        if config.positions == "rotary" and kind == "attn":
            q, k = rotated(q), rotated(k)
        biased = config.positions == "relative" and kind == "attn"
        divisor = f"{config.fixed_divisor:g}" if config.fixed_divisor else r"\sqrt{d_k}"
        product = rf"\frac{{Q K^\top}}{{{divisor}}}" if config.scale_scores else r"Q K^\top"
        scores = self.add(
            kind,
            "scores",
            "Scores",
            (HEAD, query, key),
            "scores",
            (q, k, tensor_name(self.name, None, "", "position_bias")) if biased else (q, k),
            f"S = {product}" + (" + B" if biased else ""),
            f"How well the query of {{1}} matches the key of {{2}} in head {layer}.{{0}}.",
            role="attention",
            settings=(config.score_divisor,),
        )
        pattern = self.add(
            kind,
            "pattern",
            "Attention weights",
            (HEAD, query, key),
            "softmax",
            (scores,),
            r"A_{i,j} = \frac{e^{S_{i,j}}}{\sum_{m\ \text{not masked}} e^{S_{i,m}}}",
            f"The share of its attention that {{1}} gives to {{2}} in head {layer}.{{0}}.",
            role="attention",
            range="probability",
        )
        z = self.add(
            kind,
            "z",
            "Weighted values (Z)",
            (HEAD, query, HEAD_DIMENSION),
            "mix",
            (pattern, v),
            "Z = A V",
            f"Dimension {{2}} of what head {layer}.{{0}} has gathered for {{1}}.",
            role="value",
        )
        has_bias = config.attn_bias and config.attn_output_bias
        return self.add(
            kind,
            "out",
            "Attention output",
            self.vectors,
            "linear",
            (z,),
            _affine(r"\text{out}", r"[\,Z_0\ Z_1 \cdots]", "O", has_bias),
            f"Dimension {{1}} of what {SUBLAYER_NAMES[kind]} in layer {layer} adds to {{0}}.",
            role="attention",
            module=f"{module}.output",
        )

    def mlp(self, layer: int, module: str, vectors: str) -> str:
        config, curve = self.config, ACTIVATION_NAMES[self.config.activation]

        def neurons(name: str, title: str, *description: Any, **details: Any) -> str:
            axes = (self.token, NEURON)
            return self.add("mlp", name, title, axes, *description, role="mlp", **details)

        routing = self.router(layer, module, vectors) if config.experts else ""
        pre = neurons(
            "pre",
            "Up projection",
            "linear",
            (vectors,),
            _affine("u", "x", "1", config.mlp_bias),
            f"How strongly {{0}} excites neuron {{1}} of layer {layer}, before the activation.",
            module=f"{module}.widen",
        )
        activity = f"How active neuron {{1}} of layer {layer} is for {{0}}."
        step = "experts" if routing else "post"

        def activation(name: str, title: str, symbol: str, meaning: str) -> str:
            formula = rf"{symbol} = \text{{{curve}}}(u)"
            return neurons(
                name, title, "activation", (pre,), formula, meaning, curve=config.activation
            )

        if config.gated:
            opening = f"How far the gate of neuron {{1}} in layer {layer} opens for {{0}}."
            gate = activation("gate", f"Gate ({curve})", "g", opening)
            linear = neurons(
                "linear",
                "Second up projection",
                "linear",
                (vectors,),
                _affine("w", "x", "3", config.mlp_bias),
                f"What neuron {{1}} of layer {layer} holds for {{0}}, before its gate scales it.",
                module=f"{module}.linear",
            )
            post = neurons(step, "Gated", "product", (gate, linear), r"a = g \odot w", activity)
        else:
            post = activation(step, f"After {curve}", "a", activity)
        if routing:
            meaning = (
                f"Neuron {{1}} of layer {layer} for {{0}}, weighed as the router weighs its expert."
            )
            post = neurons(
                "post", "Routed", "weigh", (post, routing), r"a' = a\,w_{\text{expert}}", meaning
            )
        return self.add(
            "mlp",
            "out",
            "Feed-forward output",
            self.vectors,
            "linear",
            (post,),
            _affine(r"\text{out}", "a", "2", config.mlp_bias),
            f"Dimension {{1}} of what the feed-forward layer in layer {layer} adds to {{0}}.",
            role="mlp",
            module=f"{module}.narrow",
        )

    def router(self, layer: int, module: str, vectors: str) -> str:
        axes, count = (self.token, EXPERT), self.config.experts_per_token
        scores = self.add(
            "mlp",
            "router",
            "Router scores",
            axes,
            "linear",
            (vectors,),
            _affine("r", "x", r"\text{router}", bias=False),
            f"How well expert {{1}} of layer {layer} suits {{0}}, by the router's score.",
            role="mlp",
            module=f"{module}.router",
        )
        formula = r"w_e = \frac{e^{r_e}}{\sum_{m\ \text{in the top}\ k} e^{r_m}}"
        meaning = (
            f"The share that expert {{1}} of layer {layer} gets of {{0}}: 0 unless among the "
            f"best {count}."
        )
        description = ("Routing weights", axes, "route", (scores,), formula, meaning)
        return self.add("mlp", "routing", *description, role="mlp", range="probability")

    def output(self, vectors: str) -> None:
        config = self.config

        def step(
            name: str, title: str, operation: str, read: str, formula: str, **more: Any
        ) -> str:
            meaning = f"Dimension {{1}} of the final vector for {{0}}, {title.lower()}."
            description = (title, self.vectors, operation, (read,), formula, meaning)
            return self.add("output", name, *description, role="output", **more)

        if curve := config.activation if config.output_transform else config.pooler:
            formula = _affine("u", "x", r"\text{dense}", bias=True)
            pre = step(
                "pre",
                "After one more dense layer",
                "linear",
                vectors,
                formula,
                module="pooler.dense" if config.pooler else "output_dense",
            )
            formula = rf"a = \text{{{ACTIVATION_NAMES[curve]}}}(u)"
            vectors = step("post", "After its activation", "activation", pre, formula, curve=curve)
        if config.output_transform:
            vectors = self.norm("output_norm", "output_norm", vectors, "the output norm")
        if config.patch_mean:
            self.entries |= {entry.name: entry for entry in patch_mean_entries(vectors)}
            vectors = JOINED
        if config.output_scale != 1:
            formula, scale = rf"y = {config.output_scale:.4g}\,x", (config.output_scale,)
            vectors = step("scaled", "Scaled down", "scale", vectors, formula, settings=scale)
        table = "token" if config.tied else "output"
        outputs = LABEL if config.labels else VOCABULARY
        what = "the token in the place of" if config.last_stack == "encoder" else "the token after"
        whole = "image" if config.reads_images else "text"
        if config.labels:
            what = "the label of" if config.labelled == "each" else f"the {whole}'s label, read at"
        self.entries["logits"] = Entry(
            "logits",
            "Logits",
            (self.token, outputs),
            "unembed",
            (vectors,),
            rf"\ell = x\,E_{{\text{{{table}}}}}^\top" + (" + b" if config.output_bias else ""),
            f"The raw score of {{1}} as {what} {{0}}.",
            role="output",
            module=f"{table}_table",
            step="logits",
        )
        title, row, where = "Last logits", "last", "at the last position"
        if config.labelled != "each":
            title, row, where = f"The {whole}'s logits", whole, f"as the label of the whole {whole}"
        self.entries["next_logits"] = Entry(
            "next_logits",
            title,
            (outputs,),
            "last_row",
            ("logits",),
            rf"\ell_{{\text{{{row}}}}}",
            f"The raw score of {{0}} {where}.",
            role="output",
            step="next_logits",
        )


SINUSOID_FORMULA = (
    r"p_{i,\,2m} = \sin\frac{i}{\text{base}^{2m/d}}, \quad "
    r"p_{i,\,2m+1} = \cos\frac{i}{\text{base}^{2m/d}}"
)
