"""The first stage: from a path to a tree of mappings, lists and arrays. One module a container."""
