"""The shared index: the prefix set, the popularity set, the top lists and the records."""
