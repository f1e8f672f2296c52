"""The check that a method's `state` lists all that changes."""

from pathlib import Path

from imitation.data.storage import CHECKPOINT
from tests.support import bits, build, finish


def resumed_exactly(*overrides):
    """Stops halfway and goes on in a new algorithm. Returns the unbroken one, finished."""
    unbroken, restored = build(*overrides), build(*overrides)
    unbroken.pretrain()
    while unbroken.clock.now < unbroken.clock.end / 2:
        unbroken.round()
    CHECKPOINT.save(Path("halfway"), unbroken.state_dict())
    restored.load_state_dict(CHECKPOINT.load(Path("halfway")))
    assert not restored.finished
    assert bits(finish(restored)) == bits(finish(unbroken))
    return unbroken
