"""What the app adds to the plain host: its lessons, its downloads, and the timing of a pass."""

from transformer.errors import InputError
from transformer.scene.choices import Choices
from transformer.scene.models import LoadedModel
from transformer.scene.scene import Scene
from transformer.text import counted
from transformer.ui.lessons.course import lessons_in
from transformer.ui.lessons.page import AppLibrary
from transformer.ui.models import picker
from transformer.ui.models.shared import MODELS
from transformer.ui.session import Session
from transformer.views.components import Description
from transformer.work.accelerator import ACCELERATOR
from transformer.work.limits import asked_by_owner


class AppHost(Session):
    @property
    def library(self) -> AppLibrary:
        return AppLibrary(self)

    def open_model(self, choices: Choices) -> LoadedModel:
        try:
            return super().open_model(choices)
        except InputError as error:
            if choices.model != self.choices.model:  # a page's own model has no fallback
                raise
            picker.fall_back(self, error)
            return super().open_model(Choices(model=self.choices.model))

    def choices_in_use(self) -> dict[str, object]:
        asked = [name.strip() for name in self.choices.course.split(",") if name.strip()]
        found = lessons_in(self.visitor, self.choices.course)
        return {} if {*asked} <= found.keys() else {"course": ",".join(found)}

    def notices(self, loaded: LoadedModel | None) -> tuple[list[Description], list[Description]]:
        return picker.waiting_notices(self), picker.advice(self, loaded)

    def about_pass(self, scene: Scene) -> tuple[str, int | None]:
        kind = ACCELERATOR.device_of(scene.loaded.model.network).type.upper()
        device = "the CPU" if kind == "CPU" else f"the GPU ({kind})"
        # All visitors share one cache of passes, so a timing would reveal how another's text
        # begins.
        if not asked_by_owner():
            return f"The model runs on {device}.", None
        run = MODELS.timed_trace(scene.loaded, scene.trace.inputs)
        timing = f"The model took {run.seconds * 1000:,.0f} ms on {device}."
        if run.reused:
            timing += f" It reused its work on {counted(run.reused, 'token')} of an earlier text."
        return timing, run.number
