"""A tensor whose first tokens lie in an earlier trace. It is only put together if it is read."""

import torch
from torch import Tensor
from torch.nn import functional

Piece = tuple[Tensor, int]  # and how many of its first rows count
MOST_PIECES = 8


class Rows:
    """Pieces, one after another along the axis that counts tokens."""

    __slots__ = ("axis", "pieces")

    def __init__(self, axis: int, last: Tensor, *before: Piece) -> None:
        self.axis, self.pieces = axis, (*before, (last, last.shape[axis]))

    def then(self, shared: int, new: Tensor) -> "Rows":
        """The first `shared` rows, followed by new ones."""
        kept: list[Piece] = []
        for tensor, count in self.pieces:
            if shared > 0:
                kept.append((tensor, min(count, shared)))
            shared -= count
        if len(kept) > MOST_PIECES:  # the first may be a long text, so it is not copied
            typed_since = self._joined(*kept[1:])
            kept[1:] = [(typed_since, typed_since.shape[self.axis])]
        return Rows(self.axis, new, *kept)

    def whole(self) -> Tensor:
        pieces = self.pieces  # read once: another visitor may be joining them too
        if len(pieces) == 1:
            return pieces[0][0]
        whole = self._joined(*pieces)
        self.pieces = ((whole, whole.shape[self.axis]),)
        return whole

    def _joined(self, *pieces: Piece) -> Tensor:
        parts = [tensor.narrow(self.axis, 0, count) for tensor, count in pieces]
        if self.axis < parts[0].ndim - 1:  # in attention, old tokens give new ones nothing
            more_keys = [parts[-1].shape[-1] - part.shape[-1] for part in parts]
            parts = [
                functional.pad(part, (0, more)) if more else part
                for part, more in zip(parts, more_keys, strict=True)
            ]
        return torch.cat(parts, dim=self.axis)

    @property
    def nbytes(self) -> int:
        """A slice keeps all of what it was cut from alive."""
        return sum(tensor.untyped_storage().nbytes() for tensor, _ in self.pieces)
