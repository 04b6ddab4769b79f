"""Estimators and evaluation, on any measure."""

from structsim.messages import exports as _exports

__getattr__, __dir__, __all__ = _exports(__name__, __file__)
