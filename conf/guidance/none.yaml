# The method as published: the agent never sees a demonstration.
_target_: imitation.agents.Guidance
