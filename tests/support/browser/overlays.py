"""Find patches on the screen, and draw an overlay that no page has described."""

import base64

from tests.support.browser.exported import scripts_of
from transformer.views.components.packing import pack

# The sizes in assets/js/overlay/grid.js.
EDGE, CLASS_ROOM, ROW_NUMBERS, COLUMN_NUMBERS = 3, 31, 24, 17
# It lies over the page, and what it sends is kept in `window.sent`. As in the app, a choice is
# pending once it is sent, and the view is then drawn again.
MOUNT = """async ([scripts, base64]) => {
  const { draw } = await import(`${scripts}frame.js`);
  const { fromBase64, unpack } = await import(`${scripts}unpack.js`);
  const data = unpack(fromBase64(base64));
  window.sent = [];
  const show = () => draw({ page: [{ ...data }] }, host);
  const host = {
    send: ({ set }) => sent.push(set) && requestAnimationFrame(show),
    pending: (name) => sent.findLast((set) => name in set)?.[name],
  };
  show();
}"""
COLOUR_AT = """(canvas, [across, down]) => {
  const [x, y] = [across * canvas.width, down * canvas.height];
  return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data].slice(0, 3);
}"""


def place_of(width, height, row, column, side, has_class=True):
    """How far across and down its canvas the middle of a patch is. `side` counts the patches."""
    top = EDGE + (CLASS_ROOM if has_class else 0)
    pitch = (height - top - COLUMN_NUMBERS) / side
    return (EDGE + (column + 0.5) * pitch) / width, (top + (row + 0.5) * pitch) / height


class Overlay:
    def __init__(self, page, id, side, has_class=True):
        self.page, self.side, self.has_class = page, side, has_class
        self.figure = page.locator(f'[data-picture="{id}"]')
        self.canvas, self.title = self.figure.locator("canvas"), self.figure.locator("b")

    def _place(self, row, column):
        box = self.canvas.bounding_box()
        return box, place_of(box["width"], box["height"], row, column, self.side, self.has_class)

    def point(self, row, column):
        box, (across, down) = self._place(row, column)
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def colour(self, row, column):
        return self.canvas.evaluate(COLOUR_AT, self._place(row, column)[1])


def mount(app, description):
    """Put this one view in the place of the open page."""
    app.page.evaluate(MOUNT, [scripts_of(app), base64.b64encode(pack(description)).decode()])
    app.settle()
