"""imitate export"""

from pathlib import Path

from imitation.cli.options import call_with_options
from imitation.data.files import refuse_existing


def main(arguments: list[str]) -> None:
    call_with_options(export, arguments)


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

    For a network of your own, module= names the Python module that defines it.

    example:
      imitate export run=RUN out=policy.onnx
    """
    out = refuse_existing("out", out, overwrite)
    from imitation.export import export_policy
    from imitation.loading import load_policy
    from imitation.nets.stored import import_kinds

    import_kinds(module)
    export_policy(policy := load_policy(run), out)
    print(f"wrote {out}")
    if policy.memory_size:
        print(f"It also takes and gives a memory of {policy.memory_size} numbers, at first zeros.")
    if policy.noise_size:
        print(f"Its last input is noise: {policy.noise_size} new standard normal numbers a step.")
