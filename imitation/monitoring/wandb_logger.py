"""Weights & Biases."""

import logging
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

from imitation.data.arguments import Positive
from imitation.monitoring.loggers import Logger
from imitation.runs.folder import Row, RunFolder
from imitation.runs.measures import clock_of
from imitation.runs.settings import by_key, fingerprint, flattened, is_incidental

log = logging.getLogger(__name__)


@dataclass(eq=False)
class WandbLogger(Logger):
    project: str = "imitation"
    entity: str | None = None
    group: str | None = None
    mode: Literal["online", "offline", "disabled"] | None = None
    timeout: Positive = 60.0

    def __post_init__(self) -> None:
        self._run: Any = None

    def start(self, folder: RunFolder, summary: Row, config: Row) -> None:
        self._folder, mode, logged_in = folder, self.mode or "offline", False
        self._clock = clock_of(summary)
        self._ledger = folder.path / "wandb" / "logged.txt"
        self._logged = set(self._ledger.read_text().splitlines() if self._ledger.exists() else ())
        self._step = max(len(self._logged), len(folder.read_metrics()))
        with _tolerated():
            mode = self.mode or import_module("wandb").setup().settings.mode
            logged_in = mode == "online" and has_api_key()
        if mode != "online" or logged_in:
            self._connect(mode, summary, config)
        if mode == "online" and self._run is None:
            self._go_offline(
                "cannot be reached" if logged_in else "has no API key", summary, config
            )

    def _go_offline(self, cause: str, summary: Row, config: Row) -> None:
        with _tolerated():
            # A failed attempt still holds the run's id. The public teardown() would free it too,
            # but also end the caller's own runs.
            import_module("wandb").setup().ensure_service().inform_finish(summary["id"])
        self._connect("offline", summary, config)
        if self._run is not None:
            log.warning(
                "wandb %s, so it logs offline. To upload the run from this machine, use "
                "`wandb login`, then `wandb sync %s`.",
                cause,
                shlex.quote(str(Path(self._run.dir).parent)),
            )

    def _connect(self, mode: Any, summary: Row, config: Row) -> None:
        import wandb

        setting = setting_name(summary)
        patience: Row = {"init_timeout": self.timeout, "finish_timeout": self.timeout}
        with _tolerated():
            self._run = wandb.init(
                project=self.project,
                entity=self.entity,
                group=self.group or setting,
                job_type=summary["method"],
                name=f"{setting} seed={summary['seed']}",
                id=summary["id"],
                resume="allow" if mode == "online" or self._step else None,
                mode=mode,
                dir=self._folder.path.absolute(),  # wandb's service may run in another directory.
                config=flattened(config) | {"method": summary["method"], "setting": setting},
                allow_val_change=True,  # A resumed run may have more steps.
                reinit="create_new",  # A caller's own run goes on.
                settings=wandb.Settings(silent=True, console="off", **patience),
            )
            self._run.define_metric(self._clock)
            self._run.define_metric("*", step_metric=self._clock)
            if mode == "online":
                self._step = max(self._step, self._run.step)
                log.info("wandb: %s", self._run.url)

    def log(self, row: Row) -> None:
        if self._run is not None:
            with _tolerated():
                self._log_once({key: value for key, value in row.items() if value is not None})

    def video(self, path: Path, env_steps: int) -> None:
        if self._run is not None:
            import wandb

            with _tolerated():
                kind: Any = path.suffix[1:]
                self._log_once(
                    {self._clock: env_steps, "video": wandb.Video(str(path), format=kind)}
                )

    def _log_once(self, row: Row) -> None:
        """A resumed run repeats the rows since its checkpoint, and wandb cannot take any back.

        So a ledger knows each row by its counters and by the kinds of value in it.
        """
        counters = {key: v for key, v in row.items() if "/" not in key and isinstance(v, int)}
        entry = fingerprint(repr((counters, sorted({key.partition("/")[0] for key in row}))))
        if entry not in self._logged:
            self._run.log(row, step=self._step, commit=True)
            self._step += 1
            with self._ledger.open("a") as file:
                print(entry, file=file)

    def finish(self, summary: Row) -> None:
        if self._run is None:
            return
        finished = summary["status"] == "finished"
        with _tolerated():
            self._run.summary.update(summary)
            for kind in ("policy", "reward") if finished else ():
                self._log_artifact(kind, summary)
        with _tolerated():
            self._run.finish(exit_code=int(not finished))

    def _log_artifact(self, kind: str, summary: Row) -> None:
        import wandb

        facts = {key: summary[key] for key in ("method", "env", "seed", "env_steps", "score")}
        artifact = wandb.Artifact(f"{kind}-{summary['id']}", type=kind, metadata=facts)
        for path in sorted(self._folder.path.glob(f"*{kind}.safetensors")):
            artifact.add_file(str(path))
        self._run.log_artifact(artifact)


def setting_name(summary: Row) -> str:
    """The same for all seeds of a setting, and within wandb's 128 characters."""
    overrides = [
        each for key, each in by_key(summary["overrides"]).items() if not is_incidental(key)
    ]
    name = " ".join([summary["name"], *sorted(overrides)])
    return name if len(name) <= 110 else f"{name[:99]} {fingerprint(name)}"


@contextmanager
def _tolerated() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.warning("wandb failed (%s). Training goes on, and metrics.jsonl has every row.", error)


def has_api_key() -> bool:
    """Without one, wandb would prompt on a terminal and raise elsewhere."""
    if os.environ.get("WANDB_API_KEY") or os.environ.get("WANDB_IDENTITY_TOKEN_FILE"):
        return True
    # Private, but only it knows all of wandb's files and host names.
    from wandb.sdk.lib.wbauth import read_netrc_auth

    return bool(read_netrc_auth(host=import_module("wandb").setup().settings.base_url))
