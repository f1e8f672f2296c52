# @package _global_
steps: 55000  # 40,000 of them are the clone's.
