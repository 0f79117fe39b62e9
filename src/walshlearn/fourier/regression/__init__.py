"""Sparse Bayesian regression on parities, for any design. docs/algorithms.md describes the method."""
