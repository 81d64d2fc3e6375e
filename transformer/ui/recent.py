"""A cache that is bounded in bytes."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """Forgets what was used longest ago. The newest value stays, however large it is."""

    def __init__(self, most_bytes: float, most_values: int, size: Callable[[Value], int]) -> None:
        self.most_bytes, self.most_values, self.size = most_bytes, most_values, size
        self._values: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._lock = Lock()

    def __contains__(self, key: Hashable) -> bool:
        """Asking does not count as using."""
        return key in self._values

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if key not in self._values:
                return None
            self._values.move_to_end(key)
            return self._values[key][0]

    def clear(self) -> None:
        with self._lock:
            self._values.clear()

    def values(self) -> list[Value]:
        with self._lock:
            return [value for value, _ in self._values.values()]

    def put(self, key: Hashable, value: Value) -> Value:
        size = self.size(value)
        with self._lock:
            self._values[key] = value, size
            self._forget(self.most_bytes, least_values=1)
        return value

    def make_room(self, size: int) -> None:
        with self._lock:
            self._forget(self.most_bytes - size, least_values=0)

    def _forget(self, most_bytes: float, least_values: int) -> None:
        while len(self._values) > least_values and (
            len(self._values) > self.most_values
            or sum(size for _, size in self._values.values()) > most_bytes
        ):
            self._values.popitem(last=False)
