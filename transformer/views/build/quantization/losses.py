"""The loss at each number of bits, measured in the background for as long as it is watched.

Each point is one pass that rounds a matrix at a time, so the chart needs no copy of the model.
Visitors who look at the same model and text share the points, and one job measures them for all.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakKeyDictionary

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from transformer.analysis.quantization import Rounding, quantized_on_the_fly
from transformer.errors import InputError
from transformer.lru import LRUCache
from transformer.model import Transformer
from transformer.scene.scene import Scene
from transformer.trace import label_tokens
from transformer.trace.recording import arguments_for
from transformer.views.build.quantization.sample import Sample
from transformer.views.host import Host
from transformer.work import pausing
from transformer.work.jobs import Job

Point = Rounding | None  # None is the model as it was
POLL_MS = 400
# The job stops if its page is not drawn for this long. A busy class polls every 8 s at best.
UNWATCHED_SECONDS = 45
CURVES_PER_MODEL = 64  # each holds a few kilobytes


@dataclass
class Curve:
    losses: dict[Point, Tensor] = field(default_factory=dict)  # each has one for every guess
    job: Job | None = None


@dataclass
class Watching:
    """What one visitor is waiting for."""

    curve: Curve | None = None
    points: Sequence[Point] = ()
    at: float = 0


_curves = WeakKeyDictionary[Transformer, LRUCache[Curve]]()


def _curve_of(scene: Scene, sample: Sample) -> Curve:
    curves = _curves.setdefault(
        scene.loaded.whole.model.network, LRUCache(1, CURVES_PER_MODEL, lambda _: 0)
    )
    key = scene.loaded.unrounded.key, sample
    return curves.get(key) or curves.put(key, Curve())


@torch.no_grad()
def token_losses(scene: Scene, sample: Sample, point: Point, network: Transformer) -> Tensor:
    """The loss of each guess, with the weights rounded as `point` says."""
    arguments = arguments_for(network, label_tokens(sample.inputs, scene.vocabulary))
    final = (quantized_on_the_fly(network, point) if point else network)(**arguments)
    logits = network.unembed(final[list(sample.objective.positions)])
    answers = torch.tensor(sample.objective.answers, device=logits.device)
    return cross_entropy(logits, answers, reduction="none").cpu()


def losses_at(scene: Scene, sample: Sample, point: Point) -> Tensor:
    """One point, measured now unless that has been done."""
    exact, known = scene.loaded.unrounded, _curve_of(scene, sample).losses

    def measure() -> Tensor:
        if point not in known:
            known[point] = exact.run(partial(token_losses, scene, sample, point))
        return known[point]

    return exact.remember(("token losses", sample, point), measure)


def _measuring(
    scene: Scene, sample: Sample, curve: Curve, wanted: Callable[[], Sequence[Point]]
) -> Iterator[None]:
    """Measure the first missing point that is still wanted, until there is none."""
    exact = scene.loaded.unrounded

    def in_slices(point: Point, network: Transformer) -> Iterator[None]:
        def measure() -> None:
            curve.losses[point] = token_losses(scene, sample, point, network)

        return pausing.in_slices(measure)

    while missing := [point for point in wanted() if point not in curve.losses]:
        for _ in exact.models.in_slices(exact.model.network, partial(in_slices, missing[0])):
            yield
            if missing[0] not in wanted():
                break
        yield


def so_far(
    scene: Scene, host: Host, sample: Sample, points: Sequence[Point]
) -> tuple[dict[Point, float], str]:
    """The mean losses that are known by now, and why the others are held up, if they are."""
    if host.is_recording:  # a file shows only the finished chart
        return {point: float(losses_at(scene, sample, point).mean()) for point in points}, ""
    curve, watching, view = _curve_of(scene, sample), host.state(Watching), host.choices.view
    watching.curve, watching.points, watching.at = curve, points, time.monotonic()
    known = {each: float(curve.losses[each].mean()) for each in points if each in curve.losses}
    if len(known) == len(points):
        return known, ""
    if curve.job and curve.job.problem:
        failed, curve.job = curve.job, None  # so that the next visit tries again
        return known, failed.problem

    def wanted() -> Sequence[Point]:
        is_recent = time.monotonic() - watching.at < UNWATCHED_SECONDS
        is_watched = is_recent and watching.curve is curve and host.choices.view == view
        return watching.points if is_watched else ()

    host.ask_again(POLL_MS)
    # While the visitor types their own text, the next key would make the work useless.
    if not (host.is_typing or (curve.job and curve.job.is_live)):
        try:
            curve.job = host.start_sweep(_measuring(scene, sample, curve, wanted))
        except InputError:  # too many jobs are running, and the next poll tries again
            return known, "It is waiting for its turn on this computer."
    return known, ""
