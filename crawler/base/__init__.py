"""What every package shares: arrays, the file container, errors, limits and the worker pool."""
