# @package _global_
steps: 20000
