# @package _global_
steps: 40000
