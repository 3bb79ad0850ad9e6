"""Things that several boards use together, and that are closed when the last one lets go.

A board may close in a finalizer, and so in the middle of any other code, and a fork may come while
any lock is held. So there is no lock here: Python's own count of references tells who is last.
"""

import weakref
from collections.abc import Callable, Hashable
from typing import Generic, Protocol, TypeVar


class _Closable(Protocol):
    def close(self) -> None: ...


Resource = TypeVar("Resource", bound=_Closable)


class _Owner(Generic[Resource]):
    """Closes the resource when no share refers to this any more, or at exit."""

    def __init__(self, resource: Resource) -> None:
        self.resource = resource
        weakref.finalize(self, resource.close)


class Share(Generic[Resource]):
    """One user's claim to a resource, which stays open at least until `release`."""

    def __init__(self, owner: _Owner[Resource]) -> None:
        self.resource = owner.resource
        self._owner: _Owner[Resource] | None = owner

    def release(self) -> None:
        """Close the resource, if this is its last share. It is safe to repeat."""
        self._owner = None


class SharedResources(Generic[Resource]):
    """The open resources of one kind, by their keys."""

    def __init__(self) -> None:
        self._owners: weakref.WeakValueDictionary[Hashable, _Owner[Resource]]
        self._owners = weakref.WeakValueDictionary()

    def share(self, key: Hashable, make: Callable[[], Resource]) -> Share[Resource]:
        """Threads that come at once may each make one. Those left over are closed."""
        return Share(self._owners.get(key) or self._owners.setdefault(key, _Owner(make())))


def sole_share(resource: Resource) -> Share[Resource]:
    """Of a resource that nobody else can find."""
    return Share(_Owner(resource))
