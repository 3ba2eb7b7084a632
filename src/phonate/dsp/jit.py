"""The one way to compile a kernel."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from phonate.dsp.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering sums lets loops vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile `function` on first use and cache the machine code."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def formula(function: Function) -> Function:
    """A part of a kernel, compiled into its callers at no cost per call. It cannot make or return arrays."""
    # Without Numba's runtime (_nrt), passing an array does not count references.
    return cast(Function, register_jitable(forceinline=True, _nrt=False, **_OPTIONS)(function))
