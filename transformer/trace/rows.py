"""A tensor whose first tokens lie in an earlier trace. It is only put together if it is read."""

import torch
from torch import Tensor
from torch.nn import functional


class Rows:
    """One piece, or an old and a new one, along the axis that counts tokens."""

    def __init__(self, axis: int, *pieces: Tensor) -> None:
        self.axis, self.pieces = axis, pieces

    def then(self, shared: int, new: Tensor) -> "Rows":
        """The first `shared` rows, followed by new ones."""
        old, *typed_since = self.pieces
        beyond_old = shared - old.shape[self.axis]
        if beyond_old <= 0:
            return Rows(self.axis, old.narrow(self.axis, 0, shared), new)
        recent = typed_since[0].narrow(self.axis, 0, beyond_old)
        return Rows(self.axis, old, self._joined(recent, new))

    def whole(self) -> Tensor:
        pieces = self.pieces  # read once: another visitor may be joining them too
        if len(pieces) > 1:
            self.pieces = pieces = (self._joined(*pieces),)
        return pieces[0]

    def _joined(self, old: Tensor, new: Tensor) -> Tensor:
        if self.axis < old.ndim - 1 and (more_keys := new.shape[-1] - old.shape[-1]):
            old = functional.pad(old, (0, more_keys))  # attention: old tokens give new ones nothing
        return torch.cat([old, new], dim=self.axis)

    @property
    def nbytes(self) -> int:
        """A slice keeps all of what it was cut from alive."""
        return sum(piece.untyped_storage().nbytes() for piece in self.pieces)
