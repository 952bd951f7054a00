"""Bayesian causal discovery with hidden common causes, and experiments to follow it up.

    result = bccd.discover(frame)
    result.edges
    result.explain("dose", "lab")
    result.effect("dose", "lab", frame)

`stability` says how often each edge recurs in resamples. `plan`, `simulate`, `resolve`, `check`, `test`,
`learn` and `query` are the steps of a study with experiments, and `study` runs them all.
"""

import lazy_loader

from ._native import VERSION as __version__  # noqa: F401

# The names are listed in __init__.pyi. They load on first use, so that the command starts without pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
