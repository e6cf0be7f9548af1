"""The ways in which a function is compiled, and two instructions that Numba lacks.

Only a kernel can be called from Python. The others are compiled into it, which takes far less time than
giving each an entry and a cache file of its own.
"""

from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

_INNER = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}

kernel = njit(cache=True, nogil=True, no_cfunc_wrapper=True, error_model="numpy", _nrt=True)
helper = njit(**_INNER, _nrt=True)
leaf = njit(**_INNER, _nrt=False)  # It can make no array, and so need not count references to any.
inlined = njit(**_INNER, _nrt=False, forceinline=True)  # By LLVM. Numba's own inlining is slow to compile.


@intrinsic
def count_bits(_context: object, value: types.Integer) -> tuple[object, object]:
    def generate(
        _context: object, builder: ir.IRBuilder, _signature: object, arguments: list[object]
    ) -> object:
        return builder.ctpop(arguments[0])

    return types.int64(value), generate


@intrinsic
def prefetch(_context: object, array: types.Array, row: types.Integer) -> tuple[object, object]:
    """Start to fetch a row from memory, without waiting for it."""

    def generate(context: Any, builder: ir.IRBuilder, _signature: object, arguments: list[object]) -> None:
        own, byte, number = (
            context.make_array(array)(context, builder, arguments[0]),
            ir.IntType(8),
            ir.IntType(32),
        )
        offset = builder.mul(arguments[1], builder.extract_value(own.strides, 0))
        address = builder.gep(builder.bitcast(own.data, byte.as_pointer()), [offset])
        signature = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], signature)
        builder.call(function, [address, number(0), number(3), number(1)])  # To read, to keep, and as data.

    return types.void(array, types.int64), generate
