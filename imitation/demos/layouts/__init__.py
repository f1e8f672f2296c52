"""From a reader's tree to episodes, whatever container it came from."""
