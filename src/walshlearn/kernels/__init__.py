"""Numba kernels on plain arrays. None checks its arguments; the layers that call them do."""
