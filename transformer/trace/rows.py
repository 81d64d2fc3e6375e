"""A tensor whose first tokens lie in an earlier trace. It is only put together if it is read."""

import torch
from torch import Tensor
from torch.nn import functional

Piece = tuple[Tensor, int, int]  # how many of its first rows count, and the bytes that it holds
MOST_PIECES = 8


def _piece(tensor: Tensor, axis: int) -> Piece:
    """A slice keeps all of what it was cut from alive."""
    return tensor, tensor.shape[axis], tensor.untyped_storage().nbytes()


class Rows:
    """Pieces, one after another along the axis that counts tokens."""

    __slots__ = ("axis", "pieces")

    def __init__(self, axis: int, last: Tensor, *before: Piece) -> None:
        self.axis, self.pieces = axis, (*before, _piece(last, axis))

    def then(self, shared: int, new: Tensor) -> "Rows":
        """The first `shared` rows, followed by new ones."""
        kept: list[Piece] = []
        for tensor, count, size in self.pieces:
            if shared > 0:
                kept.append((tensor, min(count, shared), size))
            shared -= count
        if len(kept) > MOST_PIECES:  # the first may be a long text, so it is not copied
            kept[1:] = [_piece(self._joined(*kept[1:]), self.axis)]
        return Rows(self.axis, new, *kept)

    def whole(self) -> Tensor:
        pieces = self.pieces  # read once: another visitor may be joining them too
        if len(pieces) == 1:
            return pieces[0][0]
        whole = self._joined(*pieces)
        self.pieces = (_piece(whole, self.axis),)
        return whole

    def _joined(self, *pieces: Piece) -> Tensor:
        parts = [tensor.narrow(self.axis, 0, count) for tensor, count, _ in pieces]
        if self.axis < parts[0].ndim - 1:  # in attention, old tokens give new ones nothing
            more_keys = [parts[-1].shape[-1] - part.shape[-1] for part in parts]
            parts = [
                functional.pad(part, (0, more)) if more else part
                for part, more in zip(parts, more_keys, strict=True)
            ]
        return torch.cat(parts, dim=self.axis)

    @property
    def nbytes(self) -> int:
        return sum([size for _, _, size in self.pieces])
