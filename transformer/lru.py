"""A least-recently-used (LRU) cache that is bounded in bytes."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, TypeVar

Value = TypeVar("Value")


class LRUCache(Generic[Value]):
    """Forgets what was used longest ago. The newest value stays, however large it is."""

    def __init__(self, max_bytes: float, max_values: int, size: Callable[[Value], int]) -> None:
        self.max_bytes, self.max_values, self.size = max_bytes, max_values, size
        self._values: dict[Hashable, tuple[Value, int]] = {}  # the oldest first
        # A value can grow while it is in use, so those handed out since are measured again.
        self._handed_out: set[Hashable] = set()
        self._lock = Lock()

    def __contains__(self, key: Hashable) -> bool:
        """Unlike `get`, this does not count as a use."""
        with self._lock:
            return key in self._values

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if key not in self._values:
                return None
            self._values[key] = self._values.pop(key)
            self._handed_out.add(key)
            return self._values[key][0]

    def pop(self, key: Hashable) -> Value | None:
        with self._lock:
            return self._values.pop(key)[0] if key in self._values else None

    def clear(self) -> None:
        with self._lock:
            self._values.clear()

    def values(self) -> list[Value]:
        with self._lock:
            return [value for value, _ in self._values.values()]

    def put(self, key: Hashable, value: Value) -> Value:
        self._measure_again()
        size = self.size(value)
        with self._lock:
            self._values.pop(key, None)
            self._values[key] = value, size
            self._handed_out.add(key)
            self._forget(self.max_bytes, self.max_values, min_values=1)
        return value

    def make_room(self, size: int) -> None:
        self._measure_again()
        with self._lock:
            self._forget(self.max_bytes - size, self.max_values - 1, min_values=0)

    def _measure_again(self) -> None:
        with self._lock:
            used = {key: self._values[key][0] for key in self._handed_out & self._values.keys()}
            self._handed_out.clear()
        # Outside the lock, because `size` may itself read this cache.
        sizes = {key: self.size(value) for key, value in used.items()}
        with self._lock:
            for key in sizes.keys() & self._values.keys():
                self._values[key] = self._values[key][0], sizes[key]

    def _forget(self, max_bytes: float, max_values: int, min_values: int) -> None:
        while len(self._values) > min_values and (
            len(self._values) > max_values
            or sum(size for _, size in self._values.values()) > max_bytes
        ):
            del self._values[next(iter(self._values))]
