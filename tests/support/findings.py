"""Read a page's caption, and the numbers that it quotes."""

import re

import pytest

from tests.support.reader import Reader

NUMBER = r"(?<![\w.])−?\d[\d,]*(?:\.\d+)?"


class Captioned(Reader):
    @property
    def caption(self):
        return self.view("heading")["caption"]

    @property
    def finding(self):
        return self.caption["finding"]

    def callouts(self, key):
        """The labels on a chart's points, as one string."""
        layout = self.find(key, lambda part: part.get("key") == key)["layout"]
        return "; ".join(each["text"] for each in layout.get("annotations", []))

    def drawn(self, id):
        """A picture's numbers, as rows and columns."""
        picture = self.find(id, lambda part: part.get("id") == id and "scale" in part)
        return picture["values"].reshape(len(picture["rows"]["places"]), -1)


def numbers_in(sentence):
    found = re.findall(NUMBER, re.sub("“[^”]*”", "", sentence))
    return [float(each.replace(",", "").replace("−", "-")) for each in found]


def as_percent(*shares):
    return pytest.approx([100 * float(share) for share in shares], abs=0.51)


def as_figures(*values):
    return pytest.approx([float(value) for value in values], rel=0.006, abs=1e-4)


def named(label):
    """How a sentence quotes a token that a picture labels with a dot for its space."""
    return f"“{label.lstrip('·') or label}”"
