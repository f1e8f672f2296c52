_target_: nearest.Nearest
sharpness: 1.0
