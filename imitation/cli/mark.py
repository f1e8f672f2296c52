"""imitate mark"""

from pathlib import Path

from imitation.data.arguments import Port, Size, Weight
from imitation.runs.measures import counted


def mark(
    run: Path,
    out: Path = Path("marks.npz"),
    episodes: Size = 30,
    action_noise: Weight = 0.5,
    port: Port = 0,
) -> None:
    """usage: imitate mark run=RUN [out=marks.npz] [episodes=30] [action_noise=0.5] [port=N]

    Shows episodes of a run's policy in a page on this machine, where you mark each as a success or
    a failure. A later run fits its goal to them, with success.marks=FILE.

    Every second episode is played with action_noise, as a share of the actions' half range, so
    that there are near misses among them. Each mark is saved at once, and the same command goes on
    until the file has that many episodes. port=0 takes any free port.

    examples:
      imitate mark run=RUN out=marks.npz episodes=40
    """
    from imitation.jobs.marking import mark_episodes  # It imports torch.

    marked = mark_episodes(run, out.expanduser(), episodes, action_noise, port)
    successes = sum(each.quality == 1 for each in marked)
    print(f"{out} has {counted([len(marked)], 'marked episode')}, of which {successes} succeeded.")
    print(f"To use them: imitate train success.marks={out}, with the run's other keys.")
