"""The second stage: from a tree to named columns, each with the role that it plays."""
