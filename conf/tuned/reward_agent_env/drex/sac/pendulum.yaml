# @package _global_
steps: 25000
