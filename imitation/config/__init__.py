"""From overrides to a config, and from a config to an env. Nothing here needs torch."""
