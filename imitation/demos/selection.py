"""Reads, audits and repairs demonstrations, and chooses those that a run uses."""

import shlex
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from imitation.demos.audit import audit
from imitation.demos.audit.findings import Audit, Target
from imitation.demos.edits import describe_edits, edited, in_file_order
from imitation.demos.episodes import Episode, Recording, checksum, digest
from imitation.demos.keys import DemoKeys
from imitation.demos.quality.choosing import Choice
from imitation.demos.quality.takeovers import leads_to_takeover
from imitation.demos.readers.paths import locate
from imitation.demos.reading import read_recording
from imitation.errors import ImitationError, suggestion

BUNDLED = Path(__file__).parent / "bundled"


@dataclass(frozen=True)
class Demonstrations:
    """A whole file, as read and as audited."""

    keys: DemoKeys
    path: Path
    recording: Recording
    digest: str
    """Before any repair."""
    audit: Audit
    choice: Choice | None = None
    """None where all episodes are imitated alike."""
    reaction_steps: int = 0

    @cached_property
    def selected(self) -> Audit:
        """Of the episodes that are to be imitated."""
        if self.choice is None:
            return self.audit
        pairs = zip(self.audit.episodes, self.choice.weights.tolist(), strict=True)
        imitated = [replace(each, weight=weight) for each, weight in pairs if weight]
        return replace(self.audit, episodes=imitated)

    @property
    def avoided(self) -> list[Episode]:
        poor = compress(self.audit.episodes, self.choice.is_avoided) if self.choice else ()
        return [replace(each, weight=1.0) for each in poor]

    @property
    def choice_checksum(self) -> int | None:
        """CRC-32 of what is imitated how often, and what avoided. None for all steps alike."""
        parts = [self.choice.weights, self.choice.is_avoided] if self.choice else []
        flagged = [each for each in self.episodes if each.interventions is not None]
        parts += [leads_to_takeover(each, self.reaction_steps) for each in flagged]
        return zlib.crc32(np.concatenate(parts).astype("<f4").tobytes()) if parts else None

    @property
    def episodes(self) -> list[Episode]:
        """Those that a run uses."""
        is_bundled = self.keys.path is None
        count = self.keys.episodes or (self.keys.bundled_episodes if is_bundled else None)
        return self.selected.episodes[:count]

    @property
    def steps(self) -> int:
        """In the whole file, also those that a repair has left out."""
        episodes, given, used = self.audit.episodes, self.keys, self.audit.keys
        skipped = (used.skip_steps - given.skip_steps) * len(episodes)
        as_read = min(len(self.recording.episodes), len(episodes))  # A shift precedes any split.
        shifted = (abs(used.shift_actions) - abs(given.shift_actions)) * as_read
        return sum(map(len, episodes)) + skipped + shifted

    @property
    def checksum(self) -> int:
        return checksum(self.recording.episodes)

    @property
    def reference_return(self) -> float | None:
        return self.selected.reference_return

    @property
    def repairs(self) -> list[str]:
        return [*describe_edits(self.keys), *self.audit.repairs]

    def refuse_other_reading(self, summary: Mapping[str, Any], copy: Path | None) -> None:
        """A run goes on only with the steps that it began with, as its summary describes them."""
        began = [summary[f"demos_{fact}"] for fact in ("digest", "checksum", "repairs")]
        if began[:2] != [self.digest, self.checksum]:
            cause = "Either the file has changed, or the release that began the run misread it"
        elif began[2] != self.repairs:
            cause = f"It had the repairs {began[2]}, and this release makes {self.repairs}"
        elif summary.get("demos_choice") != self.choice_checksum:
            cause = "Either their labels have changed, or this release chooses others among them"
        else:
            return
        original = "the original file (demos.path=FILE)"
        if copy and copy.resolve() != self.path:
            original = f"the run's own copy of them ({shlex.quote(f'demos.path={copy}')})"
        raise ImitationError(
            f"The demonstrations in {self.path} are not those that the run began with. {cause}. "
            f"Start a new run, or resume with {original} and the release that began it."
        )

    def refuse_errors(self) -> None:
        for error in self.audit.errors:
            raise ImitationError(f"{self.path.name}: {error.code}: {error.message}")
        if (self.keys.episodes or 0) > (count := len(self.audit.episodes)):
            raise ImitationError(
                f"demos.episodes={self.keys.episodes}, but {self.path.name} holds {count}. "
                f"Set demos.episodes to at most {count}, or record more."
            )


def open_demos(
    keys: DemoKeys, target: Target | None = None, is_partial: bool = False
) -> Demonstrations | None:
    """Those at `keys.path`, or else the bundled ones, if there are any."""
    if (path := _path_of(keys)) is None:
        return None
    recording = read_recording(path, keys)
    if keys.select not in ("auto", "all", "best") and str(keys.select) in recording.unused:
        keys = replace(keys, fields=keys.fields | {"quality": str(keys.select)})  # A key of flags.
        recording = read_recording(path, keys)
    # Of only some columns, the env cannot tell the order. So it is the file's, and not the names'.
    ordered = in_file_order(recording) if is_partial else recording
    result = audit(edited(ordered, keys, target), target, keys)
    return Demonstrations(keys, path, recording, digest(recording.episodes), result)


def digest_and_checksum(keys: DemoKeys) -> tuple[str | None, int | None]:
    if (path := _path_of(keys)) is None:
        return None, None
    episodes = read_recording(path, keys).episodes
    return digest(episodes), checksum(episodes)


def _path_of(keys: DemoKeys) -> Path | None:
    if keys.path is not None:
        return locate(keys.path)
    if (name := keys.bundled) is None:
        return None
    paths = {path.stem: path for path in BUNDLED.glob("*.npz")}
    if name not in paths:
        raise ImitationError(
            f"No demonstrations named {name} are bundled. {suggestion(name, paths)}"
        )
    return paths[name]
