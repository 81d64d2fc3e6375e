"""Every screen that has pictures, drawn as a function, and the pictures on each."""

from tests.support.visitor import Visit, views_in
from transformer.views.menu import LEARN
from transformer.views.pages import PAGES

# The views that hold only words or controls. Every other view must have an id.
NOT_PICTURES = {
    *("heading", "controls", "notices", "note", "facts", "message", "formula", "code"),
    *("spans", "aligned", "sweep", "tasks", "upload", "runs", "notes"),
}
SMALL = "layers:2,width:16,heads:2,head_size:8,mlp:16"
MODELS = {
    "tiny": {"model": "tiny"},
    "experts": {"model": "built", "recipe": f"{SMALL},positions:learned,experts:4"},
    "encoder": {"model": "built", "recipe": f"{SMALL},stacks:encoder,positions:relative"},
    "both stacks": {"model": "built", "recipe": f"{SMALL},stacks:encoder-decoder"},
}
# The choices that put other pictures on a tab, by page and tab.
VARIANTS = {
    ("", ""): [{"detail": 1}],
    ("attention", "heads"): [{"pool": "all"}],
    ("attention", "steps"): [{"attention_step": "all"}, {"attention_step": "compare"}],
    ("attention", "find"): [{"order": "previous"}],
    ("translate", "batch"): [{"side": "decoder", "batch": "a\nb\nc"}],
    ("by-hand", "worksheet"): [{"sheet_pass": "backward"}],
    ("build", "break"): [{"look": "order"}, {"look": "size"}],
    ("train", "set-up"): [{"task": "text", "baseline": "lstm"}, {"task": "translation"}],
    ("investigate", "compare"): [
        *({"compare": tool} for tool in ("predictions", "vector", "patching")),
        *({"compare": tool, "second_model": "random"} for tool in ("attention", "vector")),
    ],
}
# Prompting would load a large model wherever the chosen one cannot write.
ALWAYS = {"prompting": {"prompted_model": "tiny"}}
TEXTS = {"text": "I pray you, my good", "second": "I pray you, a good"}


def screens():
    """Each as its path, and the choices that lead to it. Chat and Retrieval need a slow model."""
    for page in PAGES:
        if page.menu_item.group != LEARN and page.path != "chat":
            for tab in (
                {"experts": "", **page.tabs} if page.path == "feed-forward" else page.tabs or [""]
            ):
                if (page.path, tab) == ("prompting", "retrieval"):
                    continue
                for choices in [{}, *VARIANTS.get((page.path, tab), [])]:
                    yield page.path, {"view": tab, **ALWAYS.get(page.path, {}), **choices}


def pictures_on(visit):
    """The description of each picture on the page, from top to bottom."""
    for view in views_in(visit.places["page"]):
        if view["view"] == "pictures":
            yield from (vars(item) for item in view["items"] if not isinstance(item, str))
        elif view["view"] == "questions":
            yield from view["cards"]
        elif view["view"] != "equations" and ("id" in view or view["view"] not in NOT_PICTURES):
            yield view
        yield from map(vars, view.get("equations", []))


def ids_on(visit):
    return [picture["id"] for picture in pictures_on(visit)]


def opened(path, choices, model="tiny", **more):
    return Visit(path, **TEXTS | MODELS[model] | choices | more)
