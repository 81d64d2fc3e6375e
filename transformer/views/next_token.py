"""From the final vector to a probability for every token."""

import math

from transformer.analysis.address import Cell
from transformer.analysis.derived_output import probabilities_name
from transformer.analysis.prediction import Forecast, forecast
from transformer.generation.sampling import Sampling, require_usable
from transformer.views import continuing
from transformer.views.choices import Choices
from transformer.views.components import controls, picture, tables
from transformer.views.components.description import Description, Views, describe
from transformer.views.scene import Scene

CANDIDATES = 10
VERY_SURPRISED_BITS = 16


def sampling_controls(choices: Choices) -> list[Description]:
    return [
        controls.slider("Temperature", "temperature", choices.temperature, step=0.05),
        controls.slider("Top-k", "top_k", choices.top_k, off=0),
        controls.slider("Top-p", "top_p", choices.top_p, step=0.01, off=1),
    ]


def forecast_of(scene: Scene) -> Forecast:
    logits = scene.numbers["logits"].read(scene.token)
    require_usable(logits)
    return forecast(logits, scene.choices.sampling, CANDIDATES)


def vectors(scene: Scene) -> Description:
    final = scene.trace.entry("logits").inputs[0]
    logits = picture.vector(scene.numbers, "logits", scene.token, title="Logits: one per token")
    logits.style = "dots"
    logits.scale.unclip()
    return picture.stack(
        picture.vector(
            scene.numbers, final, scene.token, title=f"Final vector of {scene.token_name}"
        ),
        logits,
        height=117,
    )


def candidates(scene: Scene, expected: Forecast) -> Description:
    position, sampling = scene.token, scene.choices.sampling
    tempered, final = (
        probabilities_name(Sampling(sampling.temperature)),
        probabilities_name(sampling),
    )
    has_cuts = tempered != final
    tallest = expected.candidates[0].final or 1.0

    def probability(name: str, token: int) -> Description:
        return tables.traced(scene.numbers, name, position, token, full=tallest)

    rows = []
    for candidate in expected.candidates:
        token = candidate.token
        after = (
            tables.tags(f"cut by {candidate.cut_by}")
            if candidate.cut_by
            else probability(final, token)
        )
        rows.append(
            tables.row(
                tables.token(scene.tokenizer.label(token)),
                tables.traced(scene.numbers, "logits", position, token),
                probability(tempered, token),
                *([after] if has_cuts else []),
                continuing.button(scene, position, token),
                faded=bool(candidate.cut_by),
            )
        )
    headers = ["token", "logit", "probability", *(["after the cuts"] if has_cuts else []), ""]
    place = "after" if scene.config.decoder_layers else "in the place of"
    return tables.table(f"Likeliest {place} {scene.token_name}", headers, rows, 380)


def what_is_left(scene: Scene, expected: Forecast) -> Views:
    entropy = f"entropy({probabilities_name(scene.choices.sampling)})"
    yield tables.facts(
        (f"{expected.kept:,}", f"of {scene.config.vocab_size:,} tokens are kept"),
        (tables.traced(scene.numbers, entropy, scene.token, 0), "bits of entropy"),
    )
    parts = {
        "left": expected.mass_kept,
        "cut by top-p": expected.mass_cut_by_p,
        "cut by top-k": expected.mass_cut_by_k,
    }
    yield describe(
        "shares",
        title="Probability mass",
        parts=[(label, tables.sendable(mass)) for label, mass in parts.items()],
    )


def surprise(scene: Scene) -> Description:
    bits, shown = scene.numbers["surprise()"].read().tolist(), scene.window()
    chips = [
        tables.chip(
            scene.labels[at],
            "–" if math.isnan(bits[at]) else tables.figure(bits[at], Cell("surprise()", (at,))),
            event=controls.choose(token=at),
            shade=bits[at] / VERY_SURPRISED_BITS,
            chosen=at == scene.token,
        )
        for at in shown
    ]
    title = "How surprising was each token? In bits"
    title += "" if scene.config.decoder_layers else " (an encoder can see the token itself)"
    title += f" (tokens {shown[0]} to {shown[-1]})" if len(shown) < len(bits) else ""
    return tables.chips(
        title, chips, height=136, legend=["0 bits", f"{VERY_SURPRISED_BITS} or more"]
    )
