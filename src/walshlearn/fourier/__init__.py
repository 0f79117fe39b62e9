"""Ways to find Fourier coefficients."""
