"""`expert=person`: a page in which a person plays the env, or takes over from a policy."""
