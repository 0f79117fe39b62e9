"""Functions of bits, each callable on a batch of rows."""
