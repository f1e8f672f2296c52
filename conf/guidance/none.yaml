# The method as published: no cloning, and no demonstration rows but those that SQIL itself puts in a batch.
_target_: imitation.agents.Guidance
