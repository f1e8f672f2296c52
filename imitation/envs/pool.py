"""Where a run's envs live: in this process, in those of `env.processes`, or on spare cores."""

import logging
from collections.abc import Sequence
from functools import partial

from imitation.envs.making import Environment
from imitation.envs.portable import first_steps, is_from_libraries
from imitation.envs.remote import Rack, RemoteEnv
from imitation.envs.workers import Worker, packed
from imitation.envs.wrappers import Env
from imitation.errors import ImitationError

log = logging.getLogger(__name__)

LEAST_STEP = 4e-5  # Seconds. A quicker env has stepped before another process has been told to.


class Pool:
    """An env stays where it is made, and gives the same steps anywhere."""

    def __init__(self, cores: int = 1) -> None:
        self.cores, self.workers, self._remote = cores, list[Worker](), list[RemoteEnv]()
        self._expected: bytes | None = None
        """The first steps, until the helpers have shown that theirs are the same."""

    def use_spare_cores(self, environment: Environment) -> None:
        """The helpers start while this process goes on."""
        if self.cores == 1 or environment.processes or not is_from_libraries(environment):
            return
        if environment.step_seconds >= LEAST_STEP:
            self._expected = first_steps(environment)
            trial = "call", [partial(first_steps, environment)]
            for _ in range(min(self.cores, environment.num_envs) - 1):
                self.workers.append(Worker(Rack(environment.log_info), trial, is_helper=True))

    def make(self, environment: Environment, places: range, training: bool = False) -> list[Env]:
        """Neighbouring places are dealt to different processes."""
        make = environment.make_for_training if training else environment.make
        homes = self._homes(environment, places.stop, training)
        homes = [homes[place % len(homes)] for place in places]
        remote = [home and self._reserve(home) for home in homes]
        closed = [env.number for env in self._remote if env.is_closed]
        workers = [worker for worker in self.workers if worker in homes]
        for worker in workers:
            own = [env.number for env in remote if env and env.worker is worker]
            worker.ask("make", own, packed(make), closed)
        envs: list[Env] = [env or make() for env in remote]
        for worker in workers:
            worker.answer()
        return envs

    def close(self) -> None:
        for worker in self.workers:
            worker.close()

    def _reserve(self, worker: Worker) -> RemoteEnv:
        self._remote.append(RemoteEnv(worker, len(self._remote)))
        return self._remote[-1]

    def _homes(
        self, environment: Environment, places: int, training: bool
    ) -> Sequence[Worker | None]:
        if not environment.processes:
            if places > 1:  # The first is here, and need not wait for a helper to start.
                self._dismiss_unlike_helpers()
            return [None, *self.workers]
        if not (training or environment.is_slow):
            return [None]
        # Not sooner, so that a run which is refused starts no process.
        while len(self.workers) < min(environment.processes, places):
            self.workers.append(Worker(Rack(environment.log_info)))
        return self.workers

    def _dismiss_unlike_helpers(self) -> None:
        """This process may have registered the env's id, or changed what it means."""
        expected, self._expected = self._expected, None
        try:
            if expected is None or all(each.answer() == expected for each in self.workers):
                return
        except ImitationError:
            log.debug("Another process cannot make the env.", exc_info=True)
        self.close()
        self.workers = []
