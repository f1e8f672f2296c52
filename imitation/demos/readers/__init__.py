"""From a path to a tree of mappings, lists and arrays. One module a container.

Containers are told by their content. What the tree means is for `imitation.demos.layouts`.
"""
