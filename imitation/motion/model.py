"""Opens an MJCF file, and gives it a floor if it has none."""

from pathlib import Path

import mujoco
import numpy as np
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
        spec.compiler.discardvisual = not with_visuals
        if floor_of(model := spec.compile()) is not None:
            return model
        _add_floor(spec, _top_of_a_platform(model))
        return spec.compile()
    except ValueError as error:
        raise ImitationError(
            f"MuJoCo cannot load {path} ({one_line(error, 200)}). Give an MJCF .xml file, with "
            "its meshes where it looks for them."
        ) from error


def solid_geoms(model: mujoco.MjModel) -> np.ndarray:
    """A mask of those that can touch something."""
    is_paired = np.isin(np.arange(model.ngeom), [model.pair_geom1, model.pair_geom2])
    return ((model.geom_contype | model.geom_conaffinity) > 0) | is_paired


def floor_of(model: mujoco.MjModel) -> int | None:
    """The highest plane that faces up."""
    planes, data = _level(model, mjtGeom.mjGEOM_PLANE)
    return max(planes, key=lambda geom: data.geom_xpos[geom, 2], default=None)


def _top_of_a_platform(model: mujoco.MjModel) -> float:
    """Of a box that serves as the floor, under the origin. With none it is 0."""
    boxes, data = _level(model, mjtGeom.mjGEOM_BOX)
    under = [box for box in boxes if (abs(data.geom_xpos[box]) < model.geom_size[box])[:2].all()]
    return min((data.geom_xpos[box, 2] + model.geom_size[box, 2] for box in under), default=0)


def _level(model: mujoco.MjModel, kind: mjtGeom) -> tuple[list[int], mujoco.MjData]:
    """The solid geoms of this kind that are fixed to the world, with their z up."""
    mujoco.mj_kinematics(model, data := mujoco.MjData(model))
    is_fixed = (model.body_weldid[model.geom_bodyid] == 0) & (model.geom_type == int(kind))
    is_level = is_fixed & solid_geoms(model) & (data.geom_xmat[:, 8] > 0.99)
    return np.flatnonzero(is_level).tolist(), data


def _add_floor(spec: mujoco.MjSpec, height: float) -> None:
    """Its tiles show, in a video, how fast the robot goes."""
    tiles = spec.add_texture(name=TILES, type=mujoco.mjtTexture.mjTEXTURE_2D, width=64, height=64)
    tiles.builtin = mujoco.mjtBuiltin.mjBUILTIN_CHECKER
    tiles.rgb1, tiles.rgb2 = [0.25, 0.32, 0.4], [0.15, 0.2, 0.26]
    material = spec.add_material(name=TILES, texuniform=True)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = TILES
    floor = spec.worldbody.add_geom(name=FLOOR, type=mjtGeom.mjGEOM_PLANE, material=TILES)
    floor.size, floor.pos, floor.quat, floor.group = [0, 0, 0.1], [0, 0, height], [1, 0, 0, 0], 0
    floor.fromto[0] = float("nan")  # All of these may have come from the model's defaults.
    floor.contype, floor.conaffinity, floor.condim = ANY_GEOM, ANY_GEOM, 3
