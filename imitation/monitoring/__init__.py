"""What a run shows of itself as it goes: the console, its curve and the loggers."""
