"""Tile functions on Dask. Every worker must see the input files under the same paths."""

import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from threading import Lock
from typing import Any

from ...errors import InputError, silenced
from ...workflow.spreading import Builder, Spread
from ..backend import GeoBackend

_CONNECT_SECONDS = 10
_TILES_PER_THREAD = 2
_built: dict[str, Callable[[Any], Any]] = {}
_building = Lock()


def optional(module: str) -> Any:
    """Return a module of the `dask` extra, or raise an InputError that says how to install it."""
    try:
        return import_module(module)
    except ImportError:
        raise InputError(f"this needs {module}; install geo-rough with its extra, [dask]") from None


class Remote:
    """A tile function that each worker builds once. A worker keeps only the latest job's."""

    def __init__(self, build: Builder) -> None:
        self._build = build
        self._token = uuid.uuid4().hex

    def __call__(self, item: Any) -> Any:
        # The client has built the same function, and has shown its warnings.
        with silenced():
            with _building:
                if self._token not in _built:
                    _built.clear()
                    _built[self._token] = self._build(GeoBackend(persistent=True))
                work = _built[self._token]
            return work(item)

    def __dask_tokenize__(self) -> str:
        return self._token


def _call(remote: Remote, item: Any) -> Any:
    return remote(item)


@contextmanager
def cluster(scheduler: Any) -> Iterator[Spread | None]:
    """Yield the function that spreads tiles over a cluster, or None if there is no scheduler.

    Parameters
    ----------
    scheduler : str, distributed.Client or None
        A scheduler's address is connected to, and left again when the context ends.
    """
    if scheduler is None:
        yield None
        return
    distributed = optional("distributed")
    with ExitStack() as stack:
        client = scheduler
        if not isinstance(client, distributed.Client):
            try:
                options = {"timeout": _CONNECT_SECONDS, "set_as_default": False}
                client = stack.enter_context(distributed.Client(scheduler, **options))
            except (OSError, ValueError) as error:
                raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from None
        yield partial(_spread, client)


def _spread(client: Any, build: Builder, items: Sequence[Any]) -> Iterator[Any]:
    """Yield the items' results in order. Few wait at a time, which bounds memory.

    Dask redoes the tiles of a lost worker.
    """
    # Unlike scattered data, a task's result is made again if its worker is lost.
    remote = client.submit(Remote, build, pure=False)
    threads = max(sum(client.nthreads().values()), 1)
    waiting: deque[Any] = deque()
    try:
        for item in items:
            waiting.append(client.submit(_call, remote, item, pure=False))
            if len(waiting) > _TILES_PER_THREAD * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        client.cancel([*waiting, remote])
