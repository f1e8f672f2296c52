"""Questions about pairs of segments: who answers them, and where the answers are kept."""
