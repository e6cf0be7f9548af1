"""The three ways in which a function is compiled.

Only a kernel can be called from Python. The others are compiled into it, which takes far less time than
giving each an entry and a cache file of its own.
"""

from numba import njit

_INNER = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}

kernel = njit(cache=True, nogil=True, no_cfunc_wrapper=True, error_model="numpy", _nrt=True)
helper = njit(**_INNER, _nrt=True)
leaf = njit(**_INNER, _nrt=False)  # It can make no array, and so need not count references to any.
