"""Compare what each picture shows with its CSV and NumPy files, as csv and numpy read them."""

import csv
import io
import re
from base64 import b64decode
from decimal import Decimal
from itertools import groupby
from pathlib import Path

import numpy as np

SHOWN = (Path(__file__).parent / "shown.js").read_text("utf-8").rstrip().removesuffix(";")
MEANINGLESS = re.compile(r"\s*|shade|undefined|null|(detail|trace|column|arr_) ?\d*")
NUMBER = re.compile(r"(?<![\w.])(-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?)(%?)(?!\w)")
# A cell that is only a number, perhaps after a word or before a unit, must be saved as a number.
QUANTITY = re.compile(rf"(id )?{NUMBER.pattern}( [kMGT]?B| bytes| s)?")
UNITS = {"kB": 10**3, "MB": 10**6, "GB": 10**9, "TB": 10**12}
UNITS |= {"M": 10**6, "million": 10**6, "billion": 10**9, "trillion": 10**12}


def scripts_of(app):
    return [url for url in app.requests if url.endswith("/bus.js")][-1].removesuffix("bus.js")


def show(app, path, link):
    """Open a link in the tab that is open, which is much quicker than loading it."""
    event = {"action": "reopen", "value": {"path": path, "link": link}}
    send = "async ([scripts, event]) => (await import(scripts + 'bus.js')).bus.send(event)"
    app.page.evaluate(send, [scripts_of(app), event])
    app.settle().page.get_by_text("is writing its answers").wait_for(state="hidden")
    return app.settle()


class Saved:
    """A file's names, its lists of numbers, and its texts."""

    def __init__(self, names, lists, texts):
        self.names, self.texts = names, texts
        self.lists = [np.asarray(each, float).ravel() for each in lists]
        self.numbers = np.concatenate([[], *self.lists])

    @classmethod
    def from_csv(cls, raw):
        text = io.StringIO(raw.decode("utf-8-sig"), newline="")
        rows = list(csv.reader(text, quoting=csv.QUOTE_NONNUMERIC))
        names = []
        for block in [list(lines) for is_filled, lines in groupby(rows, bool) if is_filled]:
            header, *body = block[1:] if len(block[0]) == 1 and len(block) > 1 else block
            assert all(len(row) <= len(header) for row in body), header
            names += header
        fields = [field for row in rows for field in row]
        numbers = [field for field in fields if isinstance(field, float)]
        texts = {field.removeprefix("'") for field in fields if isinstance(field, str)}
        return cls(names, [numbers], texts)

    @classmethod
    def from_numpy(cls, raw):
        loaded = np.load(io.BytesIO(raw))
        is_single = isinstance(loaded, np.ndarray)  # Its name is the file's.
        arrays = [loaded] if is_single else list(loaded.values())
        texts = {str(text) for array in arrays if array.dtype.kind == "U" for text in array}
        lists = [array for array in arrays if array.dtype.kind == "f"]
        return cls([] if is_single else loaded.files, lists, texts)

    def has_in_order(self, wanted):
        def bits(values):  # All NaNs are alike, and so are 0 and -0.
            with np.errstate(over="ignore"):
                return np.nan_to_num(np.float32(values), nan=1.2345e-30).tolist()

        needed = bits(wanted)
        rests = (iter(bits(values)) for values in self.lists if len(values) >= len(needed))
        return any(all(number in rest for number in needed) for rest in rests)

    def has_rounded(self, digits, scale):
        printed = Decimal(digits.replace(",", ""))
        within = 0.5001 * 10.0 ** printed.as_tuple().exponent
        return bool((np.abs(self.numbers / scale - float(printed)) <= within).any())

    def has_text(self, text):
        """Its numbers are saved as numbers, or else it is saved word for word."""
        plain = text.replace("−", "-").strip()
        unit = UNITS.get(plain.rpartition(" ")[2], 1)
        found = NUMBER.findall(plain)
        if all(self.has_rounded(digits, 0.01 if percent else unit) for digits, percent in found):
            return True
        is_name = re.fullmatch(r"\d+(\.\d+)?", plain)  # a token or a head, such as 4.10
        if QUANTITY.fullmatch(plain) and not is_name:
            return False
        return any(text.strip() in saved for saved in self.texts)


def lost_in(picture):
    """Sentences that say what this picture's files lack."""
    lists = [[*map(float, each.split())] for each in picture["lists"] if each]
    for kind, read in (("csv", Saved.from_csv), ("numpy", Saved.from_numpy)):
        saved, where = read(b64decode(picture[kind])), f"{picture['id']}, {kind}"
        for name in filter(MEANINGLESS.fullmatch, saved.names):
            yield f"{where}: something is called {name!r}"
        for numbers in lists:
            if not saved.has_in_order(numbers):
                yield f"{where}: no {numbers[:4]}…"
        for text in dict.fromkeys(picture["texts"]):
            if not saved.has_text(text):
                yield f"{where}: no {text!r}"


def pictures_on(app):
    return app.page.evaluate(SHOWN, scripts_of(app))
