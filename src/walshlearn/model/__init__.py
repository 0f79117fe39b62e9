"""Checked models, and the public functions that learn them."""
