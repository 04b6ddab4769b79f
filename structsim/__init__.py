"""Exact, fast Gram and distance matrices for graphs, molecules, strings, sets and time series."""

from structsim.messages import exports as _exports

# The exports are listed in __init__.pyi, and each is imported on first use.
__getattr__, __dir__, __all__ = _exports(__name__, __file__)
