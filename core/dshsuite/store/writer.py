"""The thread that does an engine's writes, in order, and waits for locks so that the loop does not."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

from dshsuite.store.database import Database, is_locked

Job = Callable[[], Any]


class Writer:
    def __init__(self, db: Database, prepare: Callable[[], None]) -> None:
        """`prepare` runs before each job, outside its transaction."""
        self._db = db
        self._prepare = prepare
        self._jobs: SimpleQueue[tuple[Job, Future[Any]]] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="writer", daemon=True)
        self._thread.start()

    @property
    def backlog(self) -> int:
        return self._jobs.qsize()

    @property
    def is_current_thread(self) -> bool:
        """Whether the caller runs on the writer's thread."""
        return threading.current_thread() is self._thread

    def submit(self, job: Job) -> Future[Any]:
        """Run `job` in a transaction, after all earlier ones. It can be cancelled until it has the lock."""
        future: Future[Any] = Future()
        self._jobs.put((job, future))
        return future

    def _work(self) -> None:
        while True:
            job, future = self._jobs.get()
            while not (future.done() or self._attempt(job, future)):
                pass

    def _attempt(self, job: Job, future: Future[Any]) -> bool:
        """Try to run the job. Returns False if another process held the lock until the timeout."""
        try:
            self._prepare()
            with self._db.transaction():
                if not future.set_running_or_notify_cancel():
                    return True
                result = job()
        except Exception as error:
            if is_locked(error) and not future.running():
                return False
            if future.running() or future.set_running_or_notify_cancel():
                future.set_exception(error)
        else:
            future.set_result(result)
        return True
