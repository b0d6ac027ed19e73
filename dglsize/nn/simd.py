"""Two operations on short rows, for `loops`, as single LLVM vector instructions.

LLVM unrolls a loop over 16 or 48 numbers and then leaves it scalar, several times slower.
`width` is a tuple as long as the rows: a tuple's length is part of its type, and so known when
Numba compiles. The rows must be contiguous.

Numba's cache watches only the file of a loop: after a change here, touch `loops.py`.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_FLAGS = ("reassoc", "contract")


def _vector_pointer(context: Any, builder: Any, kind: Any, row: Any, length: int) -> Any:
    vector = ir.VectorType(context.get_value_type(kind.dtype), length)
    return builder.bitcast(
        context.make_array(kind)(context, builder, row).data, vector.as_pointer()
    )


@intrinsic
def add_scaled(_: Any, target: Any, source: Any, weight: Any, width: Any) -> Any:
    """target += weight * source"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        to = _vector_pointer(context, builder, target, args[0], len(width))
        values = builder.load(
            _vector_pointer(context, builder, source, args[1], len(width)), align=1
        )
        first = builder.insert_element(ir.Constant(values.type, None), args[2], ir.IntType(32)(0))
        everywhere = ir.Constant(ir.VectorType(ir.IntType(32), len(width)), None)
        scaled = builder.fmul(
            values, builder.shuffle_vector(first, first, everywhere), flags=_FLAGS
        )
        builder.store(builder.fadd(builder.load(to, align=1), scaled, flags=_FLAGS), to, align=1)

    return types.void(target, source, target.dtype, width), generate


@intrinsic
def dot(_: Any, left: Any, right: Any, width: Any) -> Any:
    """left · right"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, second = (
            builder.load(_vector_pointer(context, builder, kind, row, len(width)), align=1)
            for kind, row in zip((left, right), args, strict=False)
        )
        number = first.type.element
        name = f"llvm.vector.reduce.fadd.v{len(width)}f{left.dtype.bitwidth}"
        kind = ir.FunctionType(number, [number, first.type])
        total = cgutils.get_or_insert_function(builder.module, kind, name)
        products = builder.fmul(first, second, flags=_FLAGS)
        return builder.call(total, [number(0), products], fastmath=_FLAGS)

    return left.dtype(left, right, width), generate
