"""The matcher and the filter layer."""
