"""Weights & Biases."""

import logging
import netrc
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlparse

from imitation.training.folder import Row, RunFolder
from imitation.training.loggers import Logger

log = logging.getLogger(__name__)


@dataclass(eq=False)
class WandbLogger(Logger):
    project: str = "imitation"
    entity: str | None = None
    group: str | None = None
    mode: Literal["online", "offline", "disabled"] | None = None

    def __post_init__(self) -> None:
        self._run: Any = None

    def start(self, folder: RunFolder, summary: Row, config: Row) -> None:
        import wandb

        mode: Any = self.mode or os.environ.get("WANDB_MODE") or "online"
        if mode == "online" and not _has_api_key():
            mode = "offline"
            log.warning(
                "wandb has no API key, so it logs offline. To upload the run, use `wandb login`, "
                "then `wandb sync %s`.",
                folder.path / "wandb" / "latest-run",
            )
        setting = setting_name(summary)
        with _tolerated():
            self._run = wandb.init(
                project=self.project,
                entity=self.entity,
                group=self.group or setting,
                job_type=summary["method"],
                name=f"{setting} seed={summary['seed']}",
                id=summary["id"],
                resume="allow" if mode == "online" else None,
                mode=mode,
                dir=folder.path,
                config=flattened(config) | {"method": summary["method"]},
                reinit="finish_previous",
                settings=wandb.Settings(silent=True, console="off"),
            )
            self._run.define_metric("env_steps")
            self._run.define_metric("*", step_metric="env_steps")
            if mode == "online":
                log.info("wandb: %s", self._run.url)

    def log(self, row: Row) -> None:
        if self._run is not None:
            with _tolerated():
                self._run.log({key: value for key, value in row.items() if value is not None})

    def finish(self, summary: Row) -> None:
        if self._run is not None:
            with _tolerated():
                self._run.summary.update(summary)
                self._run.finish(exit_code=int(summary["status"] != "finished"))


def setting_name(summary: Row) -> str:
    """The same for all seeds of a setting, and within wandb's 128 characters."""
    ignored = ("seed", "name", "logger")
    overrides = [item for item in summary["overrides"] if re.split("[.=]", item)[0] not in ignored]
    name = " ".join([summary["name"], *sorted(overrides)])
    return name if len(name) <= 110 else f"{name[:100]} {zlib.crc32(name.encode()):08x}"


def flattened(config: Row, prefix: str = "") -> Row:
    flat: Row = {}
    for key, value in config.items():
        if isinstance(value, dict):
            flat |= flattened(value, f"{prefix}{key}.")
        elif key != "_partial_":
            flat[f"{prefix}{key}"] = value
    return flat


@contextmanager
def _tolerated() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.warning("wandb failed (%s). Training goes on, and metrics.jsonl has every row.", error)


def _has_api_key() -> bool:
    """Without one, wandb would prompt on a terminal and raise elsewhere."""
    if os.environ.get("WANDB_API_KEY") or os.environ.get("WANDB_IDENTITY_TOKEN_FILE"):
        return True
    import wandb

    host = urlparse(wandb.setup().settings.base_url).netloc
    try:
        return netrc.netrc(os.environ.get("NETRC")).authenticators(host) is not None
    except (OSError, netrc.NetrcParseError):
        return False
