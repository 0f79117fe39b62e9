"""Learners: labelled points in, a hypothesis out."""
