"""Finite Markov chains: where they settle, how fast, and what they hit on the way."""

from mixwell.markov.chain import MarkovChain
from mixwell.markov.fitting import FittedChain, Intervals
from mixwell.markov.matrices import AccuracyError
from mixwell.markov.mixing import Curve, Mixing
from mixwell.markov.ranking import pagerank

__all__ = ["AccuracyError", "Curve", "FittedChain", "Intervals", "MarkovChain", "Mixing", "pagerank"]
