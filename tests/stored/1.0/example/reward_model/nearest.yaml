_target_: nearest.Nearest
sharpness: 1.0
normalize_returns: false
