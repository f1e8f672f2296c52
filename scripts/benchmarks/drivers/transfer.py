"""AIRL on Pendulum, then a fresh agent on its frozen state-only reward under other gravity.

usage: transfer.py GRAVITY [overrides]
"""

import sys

from imitation.cli import main

if __name__ == "__main__":
    train = ["train", "env=pendulum", "guidance=none", "steps=15000", "keep=last", *sys.argv[2:]]
    learn = ["reward_model=airl", "demos.episodes=10", "hydra.run.dir=airl"]
    reuse = ["reward_model=saved", "reward_model.path=airl/unshaped_reward.safetensors"]
    reuse += [f"+env.kwargs.g={sys.argv[1]}", "hydra.run.dir=."]
    sys.exit(main([*train, *learn]) or main([*train, *reuse]))
