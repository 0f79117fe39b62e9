"""Find which yes/no inputs and interactions matter, from a table or a black box."""

import lazy_loader

# The public names are listed in __init__.pyi and imported on first use, which keeps start-up quick.
__getattr__, _, _names = lazy_loader.attach_stub(__name__, __file__)

# Names that need an optional library stay out of `import *` and of `help`, which would fail without it.
__all__ = [name for name in _names if name != "plots" and not name.startswith("Fourier")]


def __dir__() -> list[str]:
    return __all__
