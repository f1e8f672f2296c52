"""From a config to a trained run, for the command and for `imitation.train` alike."""
