"""What a run leaves in its folder, and what can be told from that. Nothing here needs torch."""
