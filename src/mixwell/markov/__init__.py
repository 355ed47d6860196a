"""Finite Markov chains: where they settle, how fast, and what they hit on the way."""

from mixwell.markov.chain import MarkovChain

__all__ = ["MarkovChain"]
