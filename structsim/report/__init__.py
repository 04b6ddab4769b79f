"""Pictures. Each function draws on the matplotlib Axes ``ax``, or on a new one, and returns it."""

from structsim.messages import exports as _exports

try:
    import jinja2  # noqa: F401
    import matplotlib  # noqa: F401
except ImportError as error:
    raise ImportError(
        "pictures and reports need matplotlib and Jinja: run pip install '.[plot]' in structsim's "
        "folder"
    ) from error

__getattr__, __dir__, __all__ = _exports(__name__, __file__)
