"""What is wrong with demonstrations that could be read. One module a kind of fault."""
