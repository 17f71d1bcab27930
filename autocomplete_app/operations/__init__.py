"""The worker, and what an operator can see of an install."""
