"""What a page has to work with: the trace, and the visitor's selection made to fit it."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar

from transformer.analysis.numbers import Numbers
from transformer.analysis.prediction import default_position
from transformer.text.labels import quoted
from transformer.trace.trace import Trace
from transformer.ui import controls
from transformer.ui.bridge import Description, draw
from transformer.ui.loaded import Loaded
from transformer.ui.session import Session

_current: ContextVar["Screen | None"] = ContextVar("screen", default=None)

MOST_ROWS = 128


class Screen:
    def __init__(self, session: Session, loaded: Loaded, trace: Trace, expected: list[int]) -> None:
        self.session, self.choices, self.loaded = session, session.choices, loaded
        self.trace, self.config, self.tokenizer = trace, trace.config, trace.tokenizer
        self.expected = expected  # what an encoder-decoder's decoder should write
        self.numbers = Numbers(trace)
        # What the explanation panel reads. A page that draws other traces lists them here.
        self.traces: list[Callable[[], Numbers]] = [lambda: self.numbers]
        self.keep_going = False  # ask the browser for another run as soon as this one is drawn
        self.part = self.choices.part if self.config.has_cross_attention else self.config.last_stack
        self.focus: int | None = None  # a page's own idea of the most telling token
        self.strip_lengths: dict[str, int] = {}  # by stack, if the strip should not show them all
        _current.set(self)

    @staticmethod
    def current() -> "Screen":
        screen = _current.get()
        assert screen, "a page that stands alone has no Screen until it makes one"
        return screen

    @staticmethod
    def made() -> "Screen | None":
        return _current.get()

    @staticmethod
    def forget() -> None:
        _current.set(None)

    @property
    def stack(self) -> str:
        return "encoder" if self.part == "encoder" else "decoder"

    @property
    def depth(self) -> int:
        return self.config.stacks[self.stack]

    @property
    def layer(self) -> int:
        return min(self.choices.layer, self.depth - 1)

    @property
    def head(self) -> int:
        return min(self.choices.head, self.config.n_heads - 1)

    @property
    def kv_head(self) -> int:
        return self.config.kv_head_of(self.head)

    @property
    def labels(self) -> list[str]:
        return self.trace.labels_of(self.stack)

    @property
    def token(self) -> int:
        if self.choices.token >= 0:
            return min(self.choices.token, len(self.labels) - 1)
        return default_position(self.trace, self.stack) if self.focus is None else self.focus

    @property
    def token_name(self) -> str:
        return quoted(self.labels[self.token])

    def name(self, step: str) -> str:
        """The full name of a tensor in the chosen layer."""
        return f"{self.stack}.{self.layer}.{step}"

    def window(self, most: int = MOST_ROWS) -> range:
        return window(len(self.labels), self.token, most)

    def tab(self, tabs: Mapping[str, str]) -> str:
        return tab_among(tabs, self.choices.view)

    def heading(
        self,
        title: str,
        look_for: str,
        tabs: Mapping[str, str] | None = None,
        *more: Description,
    ) -> None:
        heading(title, look_for, tabs, self.choices.view, *more, has_formula=True)

    def stack_control(self, cross: bool = False) -> Sequence[Description]:
        if not self.config.has_cross_attention:
            return []
        parts = {"encoder": "Encoder", "decoder": "Decoder"} | ({"cross": "Cross"} if cross else {})
        return [controls.segments("Part", "part", self.part if cross else self.stack, parts)]

    def layer_control(self) -> Description:
        return controls.slider("Layer", "layer", self.layer, self.depth - 1)

    def head_control(self) -> Description:
        return controls.slider("Head", "head", self.head, self.config.n_heads - 1)


def tab_among(tabs: Mapping[str, str], view: str) -> str:
    return view if view in tabs else next(iter(tabs))


def heading(
    title: str,
    look_for: str,
    tabs: Mapping[str, str] | None = None,
    view: str = "",
    *more: Description,
    has_formula: bool = False,
) -> None:
    switch = [controls.segments("View", "view", tab_among(tabs, view), tabs)] if tabs else []
    draw("heading", title=title, sentence=look_for, tabs=switch, controls=more, formula=has_formula)


def window(length: int, around: int, most: int) -> range:
    """Up to `most` neighbouring positions. It moves in jumps, so that it mostly holds still."""
    jump = max(most // 2, 1)
    start = max(0, min((around - jump // 2) // jump * jump, length - most))
    return range(start, min(start + most, length))
