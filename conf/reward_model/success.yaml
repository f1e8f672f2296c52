# The env's success signal. With guidance, demonstrations are replayed beside the agent's steps, as in RLPD.
_target_: imitation.rewards.Success
