"""Text written one token at a time."""

import re

import torch
from torch import Tensor
from torch.nn.functional import pad

from transformer.analysis.derived_output import PROBABILITIES, probabilities_name
from transformer.analysis.numbers import Numbers
from transformer.analysis.prediction import forecast
from transformer.analysis.quantity import Cell
from transformer.checkpoints.memory import size_in_words
from transformer.generation.decoding import Decoder
from transformer.generation.sampling import Sampling, require_usable
from transformer.generation.writer import Writer
from transformer.model.transformer import Transformer
from transformer.text.labels import quoted
from transformer.trace.inputs import Inputs
from transformer.ui import charts, controls, picture, prompt, tables
from transformer.ui.bridge import Description
from transformer.ui.controls import act, button
from transformer.ui.library import LIBRARY
from transformer.ui.picture import Picture, Side
from transformer.ui.screen import Screen
from transformer.ui.views.next_token import sampling_controls

ALTERNATIVES = 9
MOST_READ = 10
MEASURE_EVERY = 8  # steps, while playing: a pass without the cache would slow every one
CACHE_SLOTS = 32  # the picture's width grows by this many empty slots at a time
MOST_CACHED_SHOWN = 256


class Generation:
    def __init__(self, screen: Screen) -> None:
        self.screen, self.choices, self.kept = screen, screen.choices, screen.session.kept
        trace = screen.trace
        self.source = Inputs(trace.inputs.ids, trace.inputs.target_ids[:1])
        self.actions = screen.session.take(
            "step", "play", "stop", "undo", "restart", "pick", "branch", "go_on"
        )
        self.cached_tensors = LIBRARY.work(screen.loaded, self.advance)
        self.choices.written = ".".join(map(str, self.writer.written))
        require_usable(self.moment.logits)
        # Explaining a number needs a full trace of the written text, so that waits for a click.
        screen.traces = [lambda: Numbers(LIBRARY.run(screen.loaded, self.inputs()).trace)]
        screen.keep_going = self.playing
        if screen.config.has_cross_attention:
            screen.strip_lengths["decoder"] = 0  # its own translation is not what is written here

    @property
    def sampling(self) -> Sampling:
        return Sampling(temperature=0) if self.choices.greedy else self.choices.sampling

    def inputs(self) -> Inputs:
        ids = (*self.writer.decoder.opening, *self.writer.written[:-1])
        return Inputs(self.source.ids, ids) if self.source.target_ids else Inputs(ids)

    def own_writer(self, network: Transformer) -> Writer:
        model = self.screen.loaded.model
        owner = (self.screen.loaded.key, self.source)
        writer = LIBRARY.writers.get(self.screen.session.id)
        if self.kept.get("writer_of") != owner:
            self.kept.update(writer_of=owner, picked=None, playing=False)
            writer = None
        # What was written is in the address, so to forget a writer loses nothing.
        if writer is None or writer.decoder.network.device != network.device:
            decoder = Decoder(network, self.source)
            room = prompt.token_limit(self.screen.loaded) - len(decoder.opening)
            writer = Writer(decoder, model.tokenizer.end_ids, room)
            linked = map(int, re.findall(r"\d{1,9}", self.choices.written, re.ASCII))
            writer.restore([token for token in linked if token < model.config.vocab_size])
        return LIBRARY.writers.put(self.screen.session.id, writer)

    def advance(self, network: Transformer) -> dict[str, Tensor]:
        """Carry out the actions, and return the chosen head's cached keys and values."""
        screen = self.screen
        self.writer = writer = self.own_writer(network)
        for action, value in self.actions:
            if action != "go_on":
                self.kept.update(
                    playing=action == "play", picked=value if action == "pick" else None
                )
            if action in ("step", "play") or (action == "go_on" and self.kept["playing"]):
                writer.step(self.sampling, self.choices.seed)
            elif action in ("undo", "restart"):
                writer.keep(max(len(writer.written) - 1, 0) if action == "undo" else 0)
            elif action == "branch" and value[0] <= len(writer.written):
                writer.branch(*value)
        self.is_over = writer.has_ended or writer.is_full
        self.playing = self.kept["playing"] = self.kept["playing"] and not self.is_over
        newest, picked = max(len(writer.written) - 1, 0), self.kept["picked"]
        self.moment = writer.moment(newest if picked is None else min(picked, newest))
        self.position = len(writer.decoder.opening) - 1 + self.moment.step
        if not self.playing or len(writer.written) % MEASURE_EVERY == 0 or not writer.costs:
            self.kept["cost"] = writer.measure()
        self.labels = screen.tokenizer.labels([*writer.decoder.opening, *writer.written])
        names = (screen.name(ending[1:]) for ending in writer.decoder.cache.growing)
        return {name: writer.decoder.cache.tensors[name][screen.kv_head] for name in names}

    def keeping(self) -> Description:
        """Make what was written part of the prompt, so that the other pages can look into it."""
        tokenizer, written = self.screen.tokenizer, self.writer.written
        if self.screen.config.has_cross_attention:
            return controls.choose(target=tokenizer.decode(written), appended=True)
        return controls.choose(text=self.choices.text + tokenizer.continuation(written))

    def show_controls(self) -> None:
        nothing_written = not self.writer.written
        play = (
            button("Stop", act("stop"), primary=True)
            if self.playing
            else button("Play", act("play"), primary=True, disabled=self.is_over)
        )
        sliders = [
            slider | {"disabled": self.choices.greedy} for slider in sampling_controls(self.choices)
        ]
        controls.row(
            play,
            button("Step", act("step"), disabled=self.is_over),
            button("Undo", act("undo"), disabled=nothing_written),
            button("Start over", act("restart"), disabled=nothing_written),
            button("Keep as text", self.keeping(), disabled=nothing_written or self.playing),
            controls.toggle("Greedy", "greedy", self.choices.greedy),
            *sliders,
            controls.number("Seed", "seed", self.choices.seed),
        )

    def show_text(self) -> None:
        writer, opening = self.writer, len(self.writer.decoder.opening)
        chips = [tables.chip(label, faded=True) for label in self.labels[:opening]]
        chips += [
            tables.chip(
                label,
                event=act("pick", step),
                shade=p,
                chosen=step == self.moment.step,
                hint=f"probability {p:.7g}",
            )
            for step, (label, p) in enumerate(
                zip(self.labels[opening:], writer.probabilities, strict=True)
            )
        ]
        title = f"{len(writer.written):,} written"
        if not writer.written and not self.is_over:
            title = "Press Play or Step, and the model goes on from here"
        elif writer.has_ended:
            title += ". The model wrote its end token, so it has stopped."
        elif writer.is_full:
            limit = prompt.token_limit(self.screen.loaded)
            whose = "context" if limit == self.screen.config.context else "app's"
            title += f". Stopped: the {whose} limit of {limit:,} tokens is reached."
        tables.chips(title, chips, height=140, legend=["probability 0", "1"], look="text")

    def show_alternatives(self) -> None:
        step, written = self.moment.step, self.writer.written
        plain = forecast(self.moment.logits, Sampling(), ALTERNATIVES).candidates
        tokens = dict.fromkeys(
            [*(candidate.token for candidate in plain), *written[step : step + 1]]
        )
        own, drawn = (
            self.moment.logits.softmax(dim=-1),
            self.sampling.probabilities(self.moment.logits),
        )
        rows = [
            tables.row(
                tables.token(self.screen.tokenizer.label(token)),
                tables.figure(
                    float(own[token]),
                    Cell(PROBABILITIES, (self.position, token)),
                    bar=float(own[token] / own.max()),
                ),
                tables.figure(
                    float(drawn[token]),
                    Cell(probabilities_name(self.sampling), (self.position, token)),
                ),
                tables.action(
                    "Take",
                    None if self.writer.room < 1 else act("branch", [step, token]),
                    "Go on from here with this token",
                ),
                chosen=[token] == written[step : step + 1],
            )
            for token in tokens
        ]
        title = f"The choice after {quoted(self.labels[self.position])}"
        tables.table(title, ["token", "probability", "as sampled", ""], rows, 380)

    def show_attention(self) -> None:
        screen = self.screen
        is_cross = screen.config.has_cross_attention and self.choices.part == "cross"
        name, labels = (
            (screen.name("cross.pattern"), screen.trace.labels)
            if is_cross
            else (screen.name("attn.pattern"), self.labels)
        )
        weights = self.moment.attention[name][screen.head]
        best = weights.topk(min(MOST_READ, len(weights)))
        rows = [
            tables.row(
                tables.token(labels[key]),
                str(key),
                tables.figure(weight, Cell(name, (screen.head, self.position, key)), bar=weight),
            )
            for weight, key in zip(best.values.tolist(), best.indices.tolist(), strict=True)
        ]
        tables.table(
            f"What head {screen.layer}.{screen.head} read to choose",
            ["token", "position", "attention"],
            rows,
            380,
        )

    def cached(self, name: str) -> Picture:
        screen, cache = self.screen, self.writer.decoder.cache
        entry, length = screen.trace.entry(name), cache.length
        slots = min((length // CACHE_SLOTS + 1) * CACHE_SLOTS, prompt.token_limit(screen.loaded))
        places = range(max(0, slots - MOST_CACHED_SHOWN), slots)
        values = pad(self.cached_tensors[name].T, (0, slots - length))[:, places.start :]
        d_head = screen.config.d_head
        return Picture(
            f"Cached {entry.role}s of head {screen.layer}.{screen.head}",
            f"[{d_head}, {length}]",
            entry.role,
            values,
            Side("dimension", d_head, range(d_head)),
            Side("position", length, places),
            picture.scale_for(values[:, : length - places.start], "signed"),
            name,
            [screen.kv_head, "column", "row"],
            hidden=(torch.tensor(places) >= length).expand(d_head, -1),
            hidden_as="empty",
            outline=(self.position - places.start, self.position + 1 - places.start),
        )

    def show_cache(self) -> None:
        picture.show_stacked(*map(self.cached, self.cached_tensors), height=187)

    def show_cost(self) -> None:
        cache, cost = self.writer.decoder.cache, self.kept["cost"]
        tables.facts(
            (size_in_words(cache.nbytes), "of keys and values kept: the KV cache"),
            (f"{cost.cached_seconds * 1000:,.0f} ms", "a step with the cache"),
            (
                f"{cost.uncached_seconds * 1000:,.0f} ms",
                "without it, which slows as the text grows",
            ),
            height=140,
        )

    def show_cost_curves(self) -> None:
        costs = sorted(self.writer.costs.values(), key=lambda cost: cost.tokens)
        tokens = [cost.tokens for cost in costs]
        data = [
            charts.series(
                name,
                tokens,
                [1000 * getattr(cost, field) for cost in costs],
                colour,
                mode="lines+markers",
            )
            for name, field, colour in (
                ("with the cache: one new token", "cached_seconds", charts.ACCENT),
                ("without: every token again", "uncached_seconds", charts.POSITIVE),
            )
        ]
        y = {"title": "milliseconds", "rangemode": "tozero"}
        charts.chart(
            "costs", "What one step costs, measured on this computer", data, "tokens so far", y, 280
        )

    def scrubbers(self) -> list[Description]:
        screen, kinds = self.screen, {"decoder": "Decoder", "cross": "Cross"}
        part = "cross" if self.choices.part == "cross" else "decoder"
        reading = (
            [controls.segments("Part", "part", part, kinds)]
            if screen.config.has_cross_attention
            else []
        )
        return [*reading, screen.layer_control(), screen.head_control()]
