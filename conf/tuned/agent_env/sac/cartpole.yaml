# @package _global_
steps: 15000
