# @package _global_
# No simulator: the spaces come from the demonstrations, and a policy is judged on held-out ones.
defaults:
  - override /agent: bc

env:
  _target_: imitation.envs.NoEnvironment
  actions: null  # discrete or continuous. null: discrete if they are whole numbers within a range of 32.
  image_encoder: null  # A frozen pretrained ResNet, whose features stand in for each image: a Hugging Face id or a .safetensors file.
demos:
  most_pixels: 12288  # That is 96 by 128.
