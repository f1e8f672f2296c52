# @package _global_
agent:
  temperature: 0.01
