"""Which demonstrations a run uses: the `demos` keys."""

from dataclasses import dataclass
from pathlib import Path

from imitation.data.arguments import Size
from imitation.demos.episodes import Episode, digest, mean_return
from imitation.demos.native import load_demos
from imitation.errors import ImitationError, suggestion

BUNDLED = Path(__file__).parent / "bundled"


@dataclass(frozen=True)
class Demonstrations:
    """The chosen episodes, with the facts of the whole file that they come from."""

    episodes: list[Episode]
    stride: int
    path: Path
    digest: str
    reference_return: float | None


def select_demos(
    path: Path | None = None,
    episodes: Size | None = None,
    stride: Size = 1,
    bundled: str | None = None,
    bundled_episodes: Size | None = None,
) -> Demonstrations | None:
    """The first `episodes` of the file at `path`, or else of the bundled file, if there is one."""
    if path is None:
        if bundled is None:
            return None
        path, episodes = _bundled_path(bundled), episodes or bundled_episodes
    whole = load_demos(path)
    if episodes is not None and episodes > len(whole):
        raise ImitationError(
            f"demos.episodes={episodes}, but {path} holds {len(whole)}. "
            f"Set demos.episodes to at most {len(whole)}, or record more."
        )
    return Demonstrations(
        episodes=whole[:episodes],
        stride=stride,
        path=Path(path).expanduser().resolve(),
        digest=digest(whole),
        reference_return=mean_return(whole),
    )


def _bundled_path(name: str) -> Path:
    paths = {path.stem: path for path in BUNDLED.glob("*.npz")}
    if name not in paths:
        raise ImitationError(
            f"No demonstrations named {name} are bundled. {suggestion(name, paths)}"
        )
    return paths[name]
