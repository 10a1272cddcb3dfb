"""A numba type for 16 floats that travel together, which LLVM maps to the CPU's SIMD registers.

Rows here are only 16 to 256 floats wide and their width is known at run time. LLVM's own
vectoriser leaves such short loops scalar, and numba has no vector `exp`. Lanes support
`+ - * /` with one another and with scalars, and exist only inside compiled code.

numba's cache watches only the file that defines a kernel: after a change here, delete
`__pycache__`.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_INT, LANES)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _broadcast(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), None)
    first = builder.insert_element(empty, scalar, _INT(0))
    return builder.shuffle_vector(first, empty, ir.Constant(_INTS, None))


def _call(builder: Any, name: str, returns: Any, *arguments: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(returns, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, name)
    return builder.call(function, arguments, **flags)


def _lanewise(emit: Callable[..., Any], returns: Any, *kinds: Any) -> Any:
    """Type and lower an operation on lanes. A scalar argument fills every lane."""

    def lower(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        vectors = [
            value
            if kind == _lanes
            else _broadcast(builder, context.cast(builder, value, kind, types.float32))
            for value, kind in zip(arguments, kinds, strict=True)
        ]
        return emit(builder, *vectors)

    return returns(*kinds), lower


def _define(operators: tuple[Any, ...], instruction: str) -> None:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b, flags=["contract"])

    apply = intrinsic(lambda _, a, b: _lanewise(emit, _lanes, a, b))
    for each in operators:
        overload(each)(lambda a, b: (lambda a, b: apply(a, b)) if _lanes in (a, b) else None)


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub,), "fsub")
_define((operator.mul,), "fmul")
_define((operator.truediv,), "fdiv")


@intrinsic
def fill(_: Any, value: Any) -> Any:
    """`value` in every lane."""
    return _lanewise(lambda _, vector: vector, _lanes, value)


@intrinsic
def fill_bits(_: Any, value: Any) -> Any:
    """The bits of an int32 in every lane: fit for `if_greater` and `store`, not for arithmetic."""
    return _lanes(types.int32), lambda _, builder, __, arguments: builder.bitcast(
        _broadcast(builder, arguments[0]), _FLOATS
    )


@intrinsic
def if_greater(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if a > b else otherwise`."""

    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)

    return _lanewise(emit, _lanes, a, b, then, otherwise)


@intrinsic
def sqrt(_: Any, value: Any) -> Any:
    return _lanewise(lambda b, v: _call(b, f"llvm.sqrt.v{LANES}f32", _FLOATS, v), _lanes, value)


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes."""

    def emit(builder: Any, vector: Any) -> Any:
        name, zero = f"llvm.vector.reduce.fadd.v{LANES}f32", ir.FloatType()(-0.0)
        return _call(builder, name, zero.type, zero, vector, fastmath=["reassoc"])

    return _lanewise(emit, types.float32, value)


@intrinsic
def largest(_: Any, value: Any) -> Any:
    """The largest lane."""
    name = f"llvm.vector.reduce.fmax.v{LANES}f32"
    return _lanewise(lambda b, v: _call(b, name, ir.FloatType(), v), types.float32, value)


def _locate(context: Any, builder: Any, kind: Any, array: Any, row: Any, *span: Any) -> Any:
    """The address of `array[row, start]`, whether all lanes precede `stop`, and which ones do."""
    start, stop = span
    view = context.make_array(kind)(context, builder, array)
    address = cgutils.get_item_pointer(context, builder, kind, view, [row, start])
    count = builder.trunc(builder.sub(stop, start), _INT)
    mask = builder.icmp_signed("<", _INTS(list(range(LANES))), _broadcast(builder, count))
    whole = builder.icmp_signed(">=", count, _INT(LANES))
    return builder.bitcast(address, _FLOATS.as_pointer()), whole, mask


@intrinsic
def load(_: Any, array: Any, row: Any, start: Any, stop: Any, padding: Any) -> Any:
    """The first lanes of `array[row, start:stop]`, with `padding` in those that are left over."""

    def lower(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        address, whole, mask = _locate(context, builder, array, *arguments[:4])
        result = cgutils.alloca_once(builder, _FLOATS)
        # CPUs without masked loads emulate them slowly, so whole lanes take a plain load.
        with builder.if_else(whole, likely=True) as (then, otherwise):
            with then:
                builder.store(builder.load(address, align=4, typ=_FLOATS), result)
            with otherwise:
                name, rest = f"llvm.masked.load.v{LANES}f32.p0", _broadcast(builder, arguments[4])
                builder.store(_call(builder, name, _FLOATS, address, _INT(4), mask, rest), result)
        return builder.load(result)

    return _lanes(array, types.intp, types.intp, types.intp, types.float32), lower


@intrinsic
def store(_: Any, array: Any, row: Any, start: Any, stop: Any, value: Any) -> Any:
    """Write as many lanes as fit into `array[row, start:stop]`."""

    def lower(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        address, whole, mask = _locate(context, builder, array, *arguments[:4])
        with builder.if_else(whole, likely=True) as (then, otherwise):
            with then:
                builder.store(arguments[4], address, align=4)
            with otherwise:
                name = f"llvm.masked.store.v{LANES}f32.p0"
                _call(builder, name, ir.VoidType(), arguments[4], address, _INT(4), mask)

    return types.void(array, types.intp, types.intp, types.intp, _lanes), lower


@intrinsic
def _low_bits_as_exponent(_: Any, value: Any) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        return builder.bitcast(builder.shl(builder.bitcast(vector, _INTS), _INTS(23)), _FLOATS)

    return _lanewise(emit, _lanes, value)


@njit(forceinline=True)
def exp(x: Any) -> Any:
    """e^x = 2^n e^r with n = round(x / ln 2), to float32 precision. It saturates at |x| = 80."""
    x = if_greater(x, 80.0, 80.0, if_greater(-80.0, x, -80.0, x))
    # Adding 1.5 * 2^23 rounds to an integer, left in the low bits with the exponent's bias.
    shift = 1.5 * 2**23 + 127
    rounded = x * 1.4426950408889634 + shift
    n = rounded - shift
    r = x - n * 0.693359375 + n * 2.12194440e-4  # ln 2 in two parts, the first exact.
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return series * _low_bits_as_exponent(rounded)


@njit(forceinline=True)
def sigmoid(x: Any) -> Any:
    return 1 / (1 + exp(0 - x))


@njit(forceinline=True)
def tanh(x: Any) -> Any:
    return 1 - 2 / (1 + exp(x + x))
