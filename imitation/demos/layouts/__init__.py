"""The third stage: from named columns to stretches of steps, and from those to episodes."""
