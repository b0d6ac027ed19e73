"""A vector of 16 numbers as a Numba type, so that a loop can keep its sums in registers.

Vectors take +, −, * and /. `load` and `store` stop at the end of a row, which must be contiguous.
No index is checked, and none may be negative.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
# Sums may be reordered and fused, but NaN and infinity keep their meaning.
_FLAGS = ("reassoc", "contract")
compiled = numba.njit(cache=True, nogil=True, fastmath=set(_FLAGS), error_model="numpy")
inlined = numba.njit(inline="always")
_INT, _INDEX = ir.IntType(32), ir.IntType(64)


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        number = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(number, LANES))


def _everywhere(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))


def _call(builder: Any, name: str, result: Any, *args: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args, **options)


def _locate(context: Any, builder: Any, signature: Any, args: Any) -> tuple[Any, Any]:
    """For (matrix, row, column, ...): the address, and the columns that are left from there."""
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, args[0])
    address = cgutils.get_item_pointer(context, builder, kind, matrix, args[1:3])
    return address, builder.sub(builder.extract_value(matrix.shape, 1), args[2])


def _if_whole(builder: Any, columns: Any) -> Any:
    return builder.if_else(builder.icmp_signed(">=", columns, _INDEX(LANES)), likely=True)


def _first_lanes(builder: Any, count: Any) -> Any:
    lanes = ir.VectorType(_INT, LANES)(list(range(LANES)))
    return builder.icmp_signed("<", lanes, _everywhere(builder, builder.trunc(count, _INT)))


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + 16], filled up with zeros"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address, columns = _locate(context, builder, signature, args)
        vector = context.get_value_type(signature.return_type)
        address = builder.bitcast(address, vector.as_pointer())
        result = cgutils.alloca_once(builder, vector)
        with _if_whole(builder, columns) as (whole, part):
            with whole:
                builder.store(builder.load(address, align=1), result)
            with part:
                inside = _first_lanes(builder, columns)
                name = f"llvm.masked.load.v{LANES}f{matrix.dtype.bitwidth}.p0"
                values = _call(builder, name, vector, address, _INT(1), inside, vector(None))
                builder.store(values, result)
        return builder.load(result)

    return Vector(matrix.dtype)(matrix, types.int64, types.int64), generate


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    """matrix[row, column : column + 16] = values"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address, columns = _locate(context, builder, signature, args)
        address = builder.bitcast(address, args[3].type.as_pointer())
        with _if_whole(builder, columns) as (whole, part):
            with whole:
                builder.store(args[3], address, align=1)
            with part:
                inside = _first_lanes(builder, columns)
                name = f"llvm.masked.store.v{LANES}f{matrix.dtype.bitwidth}.p0"
                _call(builder, name, ir.VoidType(), args[3], address, _INT(1), inside)

    return types.void(matrix, types.int64, types.int64, Vector(matrix.dtype)), generate


@intrinsic
def spread(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column] in every lane"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _everywhere(builder, builder.load(_locate(context, builder, signature, args)[0]))

    return Vector(matrix.dtype)(matrix, types.int64, types.int64), generate


@intrinsic
def full(_: Any, like: Any, value: Any) -> Any:
    """`value` in every lane, in the number type of the array `like`"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _everywhere(builder, context.cast(builder, args[1], value, like.dtype))

    return Vector(like.dtype)(like, value), generate


@intrinsic
def total(_: Any, values: Any) -> Any:
    """The sum of the lanes"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        number = args[0].type.element
        name = f"llvm.vector.reduce.fadd.v{LANES}f{values.dtype.bitwidth}"
        return _call(builder, name, number, number(-0.0), args[0], fastmath=_FLAGS)

    return values.dtype(values), generate


@intrinsic
def largest(_: Any, values: Any) -> Any:
    """The maximum of the lanes; any of them if one is NaN"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        best = args[0]
        for step in (8, 4, 2, 1):
            order = ir.VectorType(_INT, LANES)([lane ^ step for lane in range(LANES)])
            other = builder.shuffle_vector(best, best, order)
            best = builder.select(builder.fcmp_ordered("<", best, other), other, best)
        return builder.extract_element(best, _INT(0))

    return values.dtype(values), generate


@intrinsic
def if_less(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """then if left < right else otherwise, lane by lane"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args[:2]), *args[2:])

    return then(left, right, then, otherwise), generate


@intrinsic
def nonzero(_: Any, values: Any) -> Any:
    """A bit for each lane that is not 0, the first lane's lowest"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = builder.fcmp_unordered("!=", args[0], args[0].type(None))
        return builder.zext(builder.bitcast(lanes, ir.IntType(LANES)), _INDEX)

    return types.int64(values), generate


@intrinsic
def bit_count(_: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(*args)


@intrinsic
def exp(_: Any, values: Any) -> Any:
    """e to the power of values that are at most 0"""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        x, vector, whole = args[0], args[0].type, ir.VectorType(_INT, LANES)
        if values.dtype.bitwidth == 64:
            return _call(builder, f"llvm.exp.v{LANES}f64", vector, x)

        def affine(values: Any, factor: Any, term: Any) -> Any:
            return _call(builder, f"llvm.fmuladd.v{LANES}f32", vector, values, factor, term)

        # LLVM would call libm once a lane. Instead, eˣ = 2ⁿ eʳ with a Taylor series for the rest r.
        tiny = builder.fcmp_ordered("<", x, vector(-87.0))
        n = builder.fmul(x, vector(1 / math.log(2)))
        n = _call(builder, f"llvm.rint.v{LANES}f32", vector, n)
        exact_part = 355 / 512  # of ln 2: its products with n do not round
        rest = affine(n, vector(exact_part - math.log(2)), affine(n, vector(-exact_part), x))
        series = vector(1 / math.factorial(7))
        for order in reversed(range(7)):
            series = affine(series, rest, vector(1 / math.factorial(order)))
        n = builder.select(builder.fcmp_ordered(">", n, vector(-127.0)), n, vector(0.0))
        power = builder.shl(builder.add(builder.fptosi(n, whole), whole(127)), whole(23))
        return builder.select(
            tiny, vector(0.0), builder.fmul(series, builder.bitcast(power, vector))
        )

    return values(values), generate


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args, flags=("contract",))

        return left(left, right), generate

    def implementation(left, right):  # type: ignore[no-untyped-def]  # Numba compares signatures
        if isinstance(left, Vector) and left == right:
            return lambda left, right: apply(left, right)

    for each in operators:
        overload(each)(implementation)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)


@inlined
def rounded_up(columns: int) -> int:
    """The columns of a scratch array in which every vector is whole."""
    return -(-columns // LANES) * LANES


@inlined
def add_scaled(target: Any, i: int, weight: Any, source: Any, j: int) -> None:
    """target[i] += weight * source[j], for a vector `weight`"""
    for d in range(0, source.shape[1], LANES):
        store(target, i, d, load(target, i, d) + weight * load(source, j, d))


@inlined
def maximum(left: Any, right: Any) -> Any:
    """Lane by lane; NaN where `left` is NaN."""
    return if_less(left, right, right, left)
