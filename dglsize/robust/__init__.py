"""The parts of the `robust` strategy, which docs/robust.md describes. Internal."""
