"""The problem protocol, the one Metropolis-Hastings step, and its drivers."""
