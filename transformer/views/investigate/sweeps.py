"""A visitor's sweeps, which run in the background for as long as they are watched."""

import time
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import partial

from transformer.analysis.sweep import Findings
from transformer.errors import InputError
from transformer.scene.settings import NEW_TOKENS
from transformer.views.host import Host
from transformer.views.investigate.choices import InvestigateChoices
from transformer.views.investigate.sweep_map import Inquiry, Progress, Survey
from transformer.work.jobs import QUEUE, Job

SLICE_SECONDS = 0.05
UNWATCHED_SECONDS = 12  # a sweep stops if its page is not drawn for this long
MAX_AUTOSTART_PRODUCTS = 3e11  # a sweep up to this size starts by itself
POLL_MS = 300


@dataclass
class Attempt:
    key: Hashable  # all that the findings depend on
    findings: list[Findings]
    job: Job | None = None
    problem: str = ""
    watched: float = field(default_factory=time.monotonic)

    @property
    def is_running(self) -> bool:
        return self.job is not None and self.job.is_live

    def stop(self) -> None:
        if self.job is not None:
            QUEUE.change(self.job, "stopped")
        self.job = None


@dataclass
class Sweeps:
    by_tool: dict[str, Attempt] = field(default_factory=dict)
    typed: dict[str, str] | None = None
    is_typing: bool = False

    def stop_all(self) -> None:
        for attempt in self.by_tool.values():
            attempt.stop()


def _typed(choices: InvestigateChoices, host: Host) -> dict[str, str]:
    own = choices.spelled(("second", "answer", "rival", "stand_in"))
    return host.choices.spelled(("text", "target")) | own


def notice_typing(choices: InvestigateChoices, host: Host) -> None:
    """Note whether a text has changed since the last run.

    Call it once in each run. No sweep starts by itself during typing, because the next key would
    make it useless.
    """
    sweeps, typed = host.state(Sweeps), _typed(choices, host)
    sweeps.is_typing, sweeps.typed = sweeps.typed not in (None, typed), typed


def _start(choices: InvestigateChoices, host: Host, survey: Survey, attempt: Attempt) -> None:
    def question() -> dict[str, str]:
        return host.choices.spelled((*NEW_TOKENS, "run", "off", "rounded")) | _typed(choices, host)

    def is_unwatched() -> bool:
        return not host.is_recording and time.monotonic() - attempt.watched > UNWATCHED_SECONDS

    def slices(asked: dict[str, str]) -> Iterator[None]:
        started = time.monotonic()
        for swept, findings in zip(survey.maps, attempt.findings, strict=True):
            sweep = swept.sweep
            for _ in host.models.in_slices(sweep.trace.network, partial(sweep.run, findings)):
                if time.monotonic() - started > SLICE_SECONDS:
                    yield
                    started = time.monotonic()
                    if question() != asked or is_unwatched():
                        return

    host.state(Sweeps).stop_all()
    attempt.problem, attempt.watched = "", time.monotonic()
    try:
        attempt.job = host.start_sweep(slices(question()))
    except InputError as error:
        attempt.problem = str(error)


def attempt_at(
    choices: InvestigateChoices, host: Host, tool: str, survey: Survey, may_run: bool
) -> Attempt:
    sweeps = host.state(Sweeps)
    actions = [action for action, _ in host.take("sweep", "cancel_sweep")]
    if tool not in sweeps.by_tool or sweeps.by_tool[tool].key != survey.key:
        sweeps.stop_all()
        sweeps.by_tool[tool] = Attempt(survey.key, [each.sweep.blank() for each in survey.maps])
        is_small = sum(each.sweep.products for each in survey.maps) <= MAX_AUTOSTART_PRODUCTS
        if is_small and not sweeps.is_typing:
            actions.insert(0, "sweep")
    attempt = sweeps.by_tool[tool]
    if actions[-1:] == ["cancel_sweep"]:
        attempt.stop()
    elif actions and may_run and not attempt.is_running:
        _start(choices, host, survey, attempt)
    return attempt


def inquire(choices: InvestigateChoices, host: Host, tool: str, survey: Survey) -> Inquiry:
    """How far a sweep has come. Its page is drawn again and again for as long as it runs."""
    refusal = ""
    try:
        for each in survey.maps:
            each.sweep.require_bounded()
    except InputError as error:
        refusal = str(error)
    attempt = attempt_at(choices, host, tool, survey, may_run=not refusal)
    attempt.watched, is_running = time.monotonic(), attempt.is_running
    host.ask_again(POLL_MS if is_running else None)
    problem = refusal or attempt.problem or (attempt.job.problem if attempt.job else "")
    # The sweep's thread goes on writing, and the caption must agree with the maps. It writes a
    # score before it marks it as done, so the marks are copied first.
    marks = [found.done.clone() for found in attempt.findings]
    findings = [
        Findings(found.scores.clone(), done)
        for found, done in zip(attempt.findings, marks, strict=True)
    ]
    return Inquiry(survey, Progress(findings, is_running, problem, not refusal))
