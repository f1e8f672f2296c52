"""`imitate record expert=person`"""

from contextlib import ExitStack, closing
from pathlib import Path

from filelock import FileLock, Timeout

from imitation.config.inputs import Config, build_environment
from imitation.errors import ImitationError
from imitation.experts.person.keys import person_keys
from imitation.experts.person.sitting import Sitting
from imitation.experts.person.takes import Takes


def record_takes(config: Config, out: Path, wanted: int, seed: int, overwrite: bool) -> None:
    keys, environment, whole = person_keys(config), build_environment(config), out.resolve()
    with ExitStack() as stack:
        try:  # Two commands would each write the file without the other's takes.
            stack.enter_context(FileLock(whole.parent / f".{whole.name}.lock", timeout=0))
        except Timeout:
            raise ImitationError(
                f"Another command is recording into {out}. Stop it, or choose another out=."
            ) from None
        takes = Takes(out, environment, overwrite)
        stack.callback(_report, takes, wanted)
        if len(takes) >= wanted:
            return
        sitting = stack.enter_context(closing(Sitting(environment, keys, takes, seed, wanted)))
        print(
            f"Take {len(takes) + 1} of {wanted} waits for you at {sitting.page.address}", flush=True
        )
        while len(takes) < wanted and sitting.next_take() is not None:
            pass


def _report(takes: Takes, wanted: int) -> None:
    if not len(takes):
        return
    successes, steps = sum(bool(take.quality) for take in takes), sum(map(len, takes))
    more = "The same command goes on." if len(takes) < wanted else "For more, raise episodes=."
    print(f"{takes.path}: {len(takes)} takes, {successes} successful, {steps:,} steps. {more}")
