"""How work is run: spread over workers, shown as progress, and sized before it starts."""
