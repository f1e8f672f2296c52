"""The native format: an .npz of flat arrays, readable with numpy alone."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np

from imitation.data.files import replacing
from imitation.demos.episodes import ARRAYS, Episode, column
from imitation.demos.layouts.labelling import DEMONSTRATED
from imitation.demos.readers.source import Node, Unreadable

VERSION = 1


def save_demos(path: Path, episodes: Sequence[Episode], comment: str = "") -> None:
    save_arrays(path, flat_arrays(episodes), comment)


def save_arrays(path: Path, arrays: Mapping[str, np.ndarray], comment: str) -> None:
    """Readers pass over the zip's comment. It tells a command that it may add to the file."""
    with replacing(path) as temporary:
        with temporary.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)
        with ZipFile(temporary, "a") as archive:
            archive.comment = comment.encode()


def comment_of(path: Path) -> str:
    with suppress(BadZipFile), ZipFile(path) as archive:
        return archive.comment.decode(errors="replace")
    return ""


def flat_arrays(episodes: Sequence[Episode]) -> dict[str, np.ndarray]:
    ends = np.cumsum([len(episode) for episode in episodes]) - 1
    terminations, truncations = np.zeros((2, ends[-1] + 1), dtype=bool)
    terminations[ends] = [episode.terminated for episode in episodes]
    truncations[ends] = ~terminations[ends]
    arrays = {"terminations": terminations, "truncations": truncations}
    arrays |= {name: np.concatenate(each) for name in ARRAYS if (each := column(episodes, name))}
    known = np.ones_like(terminations)
    known[ends] = [episode.num_transitions == len(episode) for episode in episodes]
    if not known.all():
        filled = np.zeros_like(arrays["observations"])
        filled[known] = arrays["next_observations"]
        arrays |= {"next_observations": filled, "has_next_observation": known}
    return {"format_version": np.array(VERSION)} | arrays | _judgements(episodes)


def _judgements(episodes: Sequence[Episode]) -> dict[str, np.ndarray]:
    """Only those that some episode has."""
    arrays, lengths = {}, [*map(len, episodes)]
    if any(episode.quality is not None for episode in episodes):
        labels = [np.nan if each.quality is None else each.quality for each in episodes]
        arrays["quality"] = np.repeat(np.array(labels), lengths)
    if any(episode.weight != 1 for episode in episodes):
        arrays["episode_weight"] = np.repeat([episode.weight for episode in episodes], lengths)
    if any(episode.interventions is not None for episode in episodes):
        flags = [
            np.full(len(each), DEMONSTRATED) if each.interventions is None else each.interventions
            for each in episodes
        ]
        arrays["interventions"] = np.concatenate(flags).astype(np.int8)
    return arrays


def is_native(tree: Node) -> bool:
    """Refuses a newer format."""
    if not isinstance(tree, Mapping) or not {"format_version", "terminations"} <= tree.keys():
        return False
    version = np.asarray(tree["format_version"])
    if version.shape == () and version.dtype.kind in "iu" and version > VERSION:
        raise Unreadable(
            f"it has demonstration format {version}, and this release reads up to {VERSION}. "
            "Upgrade imitation-hydra."
        )
    return True
