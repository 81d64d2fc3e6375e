"""From the final vector to a probability for every token."""

import math

from transformer.analysis.derived_output import probabilities_name
from transformer.analysis.prediction import Forecast, forecast
from transformer.analysis.quantity import Cell
from transformer.generation.sampling import Sampling, require_usable
from transformer.ui import controls, picture, tables
from transformer.ui.bridge import Description, draw
from transformer.ui.choices import Choices
from transformer.ui.screen import Screen
from transformer.ui.views import continuing

CANDIDATES = 10
VERY_SURPRISED_BITS = 16


def sampling_controls(choices: Choices) -> list[Description]:
    return [
        controls.slider("Temperature", "temperature", choices.temperature, step=0.05),
        controls.slider("Top-k", "top_k", choices.top_k, off=0),
        controls.slider("Top-p", "top_p", choices.top_p, step=0.01, off=1),
    ]


def forecast_of(screen: Screen) -> Forecast:
    logits = screen.numbers["logits"].read(screen.token)
    require_usable(logits)
    return forecast(logits, screen.choices.sampling, CANDIDATES)


def show_vectors(screen: Screen) -> None:
    final = screen.trace.entry("logits").inputs[0]
    logits = picture.vector(screen.numbers, "logits", screen.token, title="Logits: one per token")
    logits.style = "dots"
    logits.scale.unclip()
    picture.show_stacked(
        picture.vector(
            screen.numbers, final, screen.token, title=f"Final vector of {screen.token_name}"
        ),
        logits,
        height=117,
    )


def show_candidates(screen: Screen, expected: Forecast) -> None:
    position, sampling = screen.token, screen.choices.sampling
    heated, final = probabilities_name(Sampling(sampling.temperature)), probabilities_name(sampling)
    has_cuts = heated != final
    tallest = expected.candidates[0].final or 1.0

    def probability(name: str, token: int, value: float) -> Description:
        return tables.figure(value, Cell(name, (position, token)), bar=value / tallest)

    rows = []
    for candidate in expected.candidates:
        token = candidate.token
        after = (
            tables.tags(f"cut by {candidate.cut_by}")
            if candidate.cut_by
            else probability(final, token, candidate.final)
        )
        rows.append(
            tables.row(
                tables.token(screen.tokenizer.label(token)),
                tables.figure(candidate.logit, Cell("logits", (position, token))),
                probability(heated, token, candidate.heated),
                *([after] if has_cuts else []),
                continuing.button(screen, position, token),
                faded=bool(candidate.cut_by),
            )
        )
    headers = ["token", "logit", "probability", *(["after the cuts"] if has_cuts else []), ""]
    place = "after" if screen.config.decoder_layers else "in the place of"
    tables.table(f"Likeliest {place} {screen.token_name}", headers, rows, 380)


def show_what_is_left(screen: Screen, expected: Forecast) -> None:
    entropy = Cell(f"entropy({probabilities_name(screen.choices.sampling)})", (screen.token, 0))
    tables.facts(
        (f"{expected.kept:,}", f"of {screen.config.vocab_size:,} tokens are kept"),
        (tables.figure(expected.entropy, entropy), "bits of entropy"),
    )
    parts = {
        "left": expected.mass_kept,
        "cut by top-p": expected.mass_cut_by_p,
        "cut by top-k": expected.mass_cut_by_k,
    }
    draw(
        "shares",
        title="Probability mass",
        parts=[(label, tables.sendable(mass)) for label, mass in parts.items()],
    )


def show_surprise(screen: Screen) -> None:
    bits, shown = screen.numbers["surprise()"].read().tolist(), screen.window()
    chips = [
        tables.chip(
            screen.labels[at],
            "–" if math.isnan(bits[at]) else tables.figure(bits[at], Cell("surprise()", (at,))),
            event=controls.choose(token=at),
            shade=bits[at] / VERY_SURPRISED_BITS,
            chosen=at == screen.token,
        )
        for at in shown
    ]
    title = "How surprising was each token? In bits"
    title += "" if screen.config.decoder_layers else " (an encoder can see the token itself)"
    title += f" (tokens {shown[0]} to {shown[-1]})" if len(shown) < len(bits) else ""
    tables.chips(title, chips, height=136, legend=["0 bits", f"{VERY_SURPRISED_BITS} or more"])
