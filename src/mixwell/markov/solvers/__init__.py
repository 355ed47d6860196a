"""Accurate solutions of a chain's linear problems. `routes` picks the method from the chain's shape."""
