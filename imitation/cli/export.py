"""imitate export"""

import json
from pathlib import Path
from typing import Any

from imitation.config.inputs import build_environment, is_robot
from imitation.config.saved import saved_config
from imitation.data.files import refuse_existing, write_text
from imitation.motion import RobotEnvironment
from imitation.runs.folder import RunFolder


def export(run: Path, out: Path, overwrite: bool = False, module: str | None = None) -> None:
    """usage: imitate export run=RUN out=FILE.onnx|FILE.pt2 [overwrite=true] [module=NAME]

    Writes a run's policy, with its normaliser, as a file that does not need this package. It takes
    a batch of the env's observations, and gives the deterministic actions that the env takes.

    An .onnx file needs the extra `onnx` to write, and any ONNX runtime to use:

      session = onnxruntime.InferenceSession("policy.onnx")
      action = session.run(["actions"], {"observations": observation[None]})[0][0]

    Any other name gives a torch program, which only the same version of torch is sure to open:

      act = torch.export.load("policy.pt2").module()
      action = act(torch.as_tensor(observation)[None])[0].numpy()

    For env=robot it also writes FILE.json, with the joints, their gains, the rate and the clips.
    For a network of your own, module= names the Python module that defines it.

    example:
      imitate export run=RUN out=policy.onnx
    """
    out = refuse_existing("out", out, overwrite)
    from imitation.export import export_policy
    from imitation.loading import load_policy
    from imitation.nets.stored import import_kinds

    import_kinds(module)
    controller = _controller(run)
    if controller:
        refuse_existing("out", out.with_suffix(".json"), overwrite)
    export_policy(policy := load_policy(run), out)
    print(f"wrote {out}")
    if controller:
        write_text(out.with_suffix(".json"), json.dumps(controller))
        print(f"wrote {out.with_suffix('.json')}, with all else that the robot's controller needs")
    if policy.memory_size:
        print(f"It also takes and gives a memory of {policy.memory_size} numbers, at first zeros.")
    if policy.noise_size:
        print(f"Its last input is noise: {policy.noise_size} new standard normal numbers a step.")


def _controller(policy: Path) -> dict[str, Any] | None:
    run = RunFolder.of_policy(policy)
    if not (run and run.config.exists() and is_robot(run.read_config())):
        return None
    from imitation.motion.description import controller_of

    environment = build_environment(saved_config(run.path))
    assert isinstance(environment, RobotEnvironment)
    return controller_of(environment.setup)
