"""Why an env could not be made."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from imitation.errors import FAILURES, ImitationError, one_line

# They need an older MuJoCo. In a new environment pip cannot find us by name: we are not on PyPI.
INSTALL_ROBOTS = (
    "Make a new environment, and run this in imitation-hydra's repository: "
    "pip install '.[robots]' -c constraints.txt"
)
EXTRAS = {
    "Box2D": "box2d",
    "pygame": "box2d",
    "ale_py": "atari",
    "cv2": "atari",
    "minigrid": "minigrid",
    "metaworld": "robots",
    "gymnasium_robotics": "robots",
    "gym_pusht": "robots",
}


@contextmanager
def explained(env_id: str) -> Iterator[None]:
    try:
        yield
    except ImitationError:
        raise
    except FAILURES as error:  # A constructor may refuse its arguments in any way.
        raise ImitationError(_explanation(env_id, error)) from error


def _explanation(env_id: str, error: BaseException) -> str:
    for cause in _causes(error):
        if isinstance(cause, ImportError) and (extra := EXTRAS.get(str(cause.name))):
            fix = f"Install it with: pip install 'imitation-hydra[{extra}]'"
            return f"{env_id} needs {cause.name}. {INSTALL_ROBOTS if extra == 'robots' else fix}"
        if _is_from_importing_mujoco(cause):
            return (
                f"MuJoCo does not load ({one_line(cause, 150)}). Check MUJOCO_GL, if you set it. "
                "Otherwise its install is broken, as after a change of its version: "
                "install into a new environment."
            )
    if env_id.startswith("gymnasium_robotics:") and isinstance(error, AssertionError):
        return f"{env_id} does not run on this version of MuJoCo. {INSTALL_ROBOTS}"
    return (
        f"Cannot make the env {env_id} ({type(error).__name__}: {error}). "
        "Check env.id, env.kwargs and env.wrappers."
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _is_from_importing_mujoco(error: BaseException) -> bool:
    if isinstance(error, ImportError) and str(error.name).partition(".")[0] == "mujoco":
        return True
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    return any(
        f.f_globals.get("__name__") == "mujoco" and f.f_code.co_name == "<module>" for f in frames
    )
