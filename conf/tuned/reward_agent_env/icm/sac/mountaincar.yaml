# @package _global_
steps: 12000
