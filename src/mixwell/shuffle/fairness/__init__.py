"""The audit: could these decks have come from a fair shuffle?"""

from mixwell.shuffle.fairness.checks import Check
from mixwell.shuffle.fairness.report import Report, audit
from mixwell.shuffle.fairness.sensitivity import Sensitivity

__all__ = ["Check", "Report", "Sensitivity", "audit"]
