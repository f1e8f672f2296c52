"""Opens an MJCF file, and gives it a floor if it has none."""

from pathlib import Path

import mujoco
from mujoco import mjtGeom

from imitation.errors import ImitationError, one_line

FLOOR, TILES = "imitation_floor", "imitation_tiles"
ANY_GEOM = 2**31 - 1


def load_model(path: Path, with_visuals: bool = False) -> mujoco.MjModel:
    """What can only be seen costs time in every step, so it is left out unless it is drawn."""
    if not path.is_file():
        raise ImitationError(f"There is no file {path}. Point env.model at the robot's MJCF.")
    try:
        spec = mujoco.MjSpec.from_file(str(path))
        if not any(map(_is_floor, spec.worldbody.geoms)):
            _add_floor(spec)
        spec.compiler.discardvisual = not with_visuals
        return spec.compile()
    except ValueError as error:
        raise ImitationError(
            f"MuJoCo cannot load {path} ({one_line(error, 200)}). Give an MJCF .xml file, with "
            "its meshes where it looks for them."
        ) from error


def _is_floor(geom: mujoco.MjsGeom) -> bool:
    return geom.type == mjtGeom.mjGEOM_PLANE and bool(geom.contype or geom.conaffinity)


def _add_floor(spec: mujoco.MjSpec) -> None:
    """Its tiles show, in a video, how fast the robot goes."""
    tiles = spec.add_texture(name=TILES, type=mujoco.mjtTexture.mjTEXTURE_2D, width=64, height=64)
    tiles.builtin = mujoco.mjtBuiltin.mjBUILTIN_CHECKER
    tiles.rgb1, tiles.rgb2 = [0.25, 0.32, 0.4], [0.15, 0.2, 0.26]
    material = spec.add_material(name=TILES, texuniform=True)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = TILES
    floor = spec.worldbody.add_geom(name=FLOOR, type=mjtGeom.mjGEOM_PLANE, material=TILES)
    floor.size, floor.pos, floor.quat, floor.group = [0, 0, 0.1], [0, 0, 0], [1, 0, 0, 0], 0
    floor.fromto[0] = float("nan")  # All of these may have come from the model's defaults.
    floor.contype, floor.conaffinity, floor.condim = ANY_GEOM, ANY_GEOM, 3
