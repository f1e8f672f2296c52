"""Which episodes of a file are worth imitating."""
