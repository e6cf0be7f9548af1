"""Noisy-channel repair: the error model, candidates and the lattice.

`gritner.repair` also names the command's function, so calling this package calls `api.repairing.repair`.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any


class _CallablePackage(ModuleType):
    def __call__(self, *arguments: Any, **options: Any) -> None:
        import_module("gritner.api.repairing").repair(*arguments, **options)


sys.modules[__name__].__class__ = _CallablePackage
