"""A visitor with no app: a page is a function, so it needs only a model and some choices."""

import json
import time
from dataclasses import replace

from tests.support import oracle
from transformer import load
from transformer.checkpoints.registry import SHORT_NAMES
from transformer.checkpoints.sources import resolve
from transformer.scene.models import LoadedModel, Models
from transformer.ui.changes import Parts
from transformer.ui.session import Session
from transformer.views.components.layout import HOLDERS
from transformer.views.menu import link_to
from transformer.views.screen import render

MEASURED_ON_T5 = {}


class SharedModels(Models):
    """Each model is read once for all the tests of a file."""

    def remember(self, loaded, key, make):
        """Translate's first head takes seconds to measure, so all the tests share T5's."""
        if (loaded.key, key) != ("t5", "default head"):
            return make()
        if key not in MEASURED_ON_T5:
            MEASURED_ON_T5[key] = make()
        return MEASURED_ON_T5[key]

    def load(self, name):
        return LoadedModel(SHORT_NAMES[name], oracle.ours(name), self, name)


class OneModel(SharedModels):
    """Also offers the checkpoint in a folder, under the name "own"."""

    def __init__(self, folder):
        self.source = replace(resolve(str(folder)), name="own")
        self.model = load(folder, "cpu")

    @property
    def offers(self):
        return {**super().offers, "own": self.source}

    def load(self, name):
        if name == "own":
            return LoadedModel(self.described(name), self.model, self, name)
        return super().load(name)


def views_in(items):
    for item in items:
        yield from views_in(item["items"]) if item["view"] in HOLDERS else [item]


class Visit:
    """Every click is taken by the app's own session, and draws the page again."""

    def __init__(self, path, model, models=None, **link):
        self.host = Session.from_link(path, {"model": model, **link}, models or SharedModels())
        self.draw()

    def draw(self):
        self.host.asks_again_ms = None
        self.places, self.scene = render(self.host)
        self.host.actions.clear()
        return self

    def settle(self):
        """Until the page no longer asks to be run again."""
        while self.host.keeps_going or self.host.asks_again_ms is not None:
            time.sleep(0.005)  # a sweep or a run needs its own thread to get on
            self.act("go_on")
        return self

    @property
    def choices(self):
        return self.host.choices

    @property
    def own(self):
        return self.host.own

    @property
    def link(self):
        return self.host.link(self.scene)

    @property
    def views(self):
        return [view for items in self.places.values() for view in views_in(items)]

    def as_sent(self):
        """The views as the browser gets them, with a hash in the place of each array."""
        return json.loads(Parts().as_json(self.views))

    def view(self, name):
        return next((view for view in self.views if view["view"] == name), None)

    @property
    def notices(self):
        shown = [view["notices"] for view in self.views if view["view"] == "notices"]
        return " ".join(notice["text"] for notices in shown for notice in notices)

    @property
    def strip(self):
        return {row["stack"]: row for row in self.view("strip")["rows"]}

    def send(self, event):
        self.host.receive([event | {"number": self.host.last_event + 1}])
        return self.draw()

    def choose(self, **changes):
        return self.send({"set": changes})

    def act(self, action, value=None):
        return self.send({"action": action, "value": value})

    def click_token(self, stack, position):
        if stack not in self.strip:  # Translate lists the decoder's tokens only as its steps
            _start, *steps = self.view("chips")["rows"][0]
            return self.send(steps[position]["event"])
        row = self.strip[stack]
        return self.choose(**row["changes"], **{row["name"]: position})

    def go(self, path, **changes):
        return self.send(link_to(path, **changes)["event"])

    def reload(self):
        self.host = Session.from_link(self.host.page.path, self.link, self.host.models)
        return self.draw()
