"""imitate export"""

from pathlib import Path

from imitation.cli.options import call_with_options
from imitation.data.files import refuse_existing


def main(arguments: list[str]) -> None:
    call_with_options(export, arguments)


def export(run: Path, out: Path, overwrite: bool = False, module: str | None = None) -> None:
    """usage: imitate export run=RUN out=FILE.pt2 [overwrite=true] [module=NAME]

    Writes a run's policy, with its normaliser, as a program that needs only torch. It takes a
    batch of the env's observations, and gives the deterministic actions that the env takes:

      act = torch.export.load("policy.pt2").module()
      action = act(torch.as_tensor(observation)[None])[0].numpy()

    torch promises only that the same version of it opens the file. For a network of your own,
    module= names the Python module that defines it.

    example:
      imitate export run=RUN out=policy.pt2
    """
    out = refuse_existing("out", out, overwrite)
    from imitation.export import export_policy
    from imitation.loading import load_policy
    from imitation.nets.stored import import_kinds

    import_kinds(module)
    export_policy(load_policy(run), out)
    print(f"wrote {out}")
