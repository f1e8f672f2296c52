# @package _global_
steps: 140000  # 40,000 of them are the clone's.
