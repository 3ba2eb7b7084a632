"""Sixteen numbers that a kernel treats as one, so that a scalar formula serves 16 frames at once.

A *block* is an array of shape (rows, LANES) with a frame in each column. Inside a kernel,
``load(block, k)`` is row k as one value. Such values take arithmetic, comparisons, ``& | ~``, ``abs``,
``min``, ``max`` and ``math.sqrt``, also mixed with scalars. They are LLVM vectors, which LLVM maps to
whatever SIMD the processor has. Its automatic vectoriser cannot do this job: it gives up on recurrences
along the spectrum, and spends longer entering a loop of 16 than running it.
"""

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike

LANES = 16
_CACHE_LINE_BYTES = 64

Lanes = Any  # such values exist only inside kernels
# A primitive is written as a function of types, so its signature says nothing to a type checker.
_primitive: Callable[[Callable], Any] = intrinsic


def new_block(rows: int, dtype: DTypeLike = np.float32, *, cleared: bool = True) -> np.ndarray:
    """Shape (rows, LANES), each row starting on a cache line. It holds zeros if it is `cleared`."""
    size = rows * LANES * np.dtype(dtype).itemsize
    memory = (np.zeros if cleared else np.empty)(size + _CACHE_LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE_BYTES
    return np.ndarray((rows, LANES), dtype, memory, start)


def block_count(frames: int) -> int:
    return -(-frames // LANES)


def to_blocks(rows: np.ndarray) -> np.ndarray:
    """Shape (rows, frames) as (blocks, rows, LANES), the last block filled up with zeros."""
    padded = np.zeros((len(rows), block_count(rows.shape[1]) * LANES), rows.dtype)
    padded[:, : rows.shape[1]] = rows
    return padded.reshape(len(rows), -1, LANES).swapaxes(0, 1).copy()


def from_blocks(blocks: np.ndarray, frames: int) -> np.ndarray:
    """Shape (blocks, rows, LANES) as (rows, frames)."""
    return blocks.swapaxes(0, 1).reshape(blocks.shape[1], -1)[:, :frames]


class _LanesType(types.Type):
    def __init__(self, dtype: types.Type, width: int = LANES) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype} x {width})")


_SINGLE, _DOUBLE, _MASK = _LanesType(types.float32), _LanesType(types.float64), _LanesType(types.boolean)
_HALF = _LanesType(types.float32, LANES // 2)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(
            manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.width)
        )


def _widest(kinds: Iterable[types.Type]) -> _LanesType | None:
    """The type of an operation's result. Scalars adapt to the lanes that they meet."""
    return next((kind for kind in (_DOUBLE, _SINGLE, _HALF, _MASK) if kind in kinds), None)


def _convert(context: Any, builder: Any, value: Any, source: types.Type, target: _LanesType) -> Any:
    vector = context.get_value_type(target)
    if source == target:
        return value
    if isinstance(source, _LanesType):
        return (builder.fpext if target == _DOUBLE else builder.fptrunc)(value, vector)
    scalar = context.cast(builder, value, source, target.dtype)
    first = builder.insert_element(vector(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), target.width)(None))


def _call_llvm(builder: Any, name: str, result: Any, *values: Any) -> Any:
    vector = values[0].type
    bits = 32 if vector.element == ir.FloatType() else 64
    signature = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(
        builder.module, signature, f"llvm.{name}.v{vector.count}f{bits}"
    )
    return builder.call(function, values)


def _define(function: Callable, arity: int, emit: Callable, result: _LanesType | None = None) -> None:
    """Teach Numba `function` for lanes. ``emit(builder, *operands)`` writes its instructions."""

    def result_type(*kinds: types.Type) -> _LanesType | None:
        return _widest(kinds) and (result or _widest(kinds))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        common = _widest(signature.args)
        assert common is not None
        operands = zip(values, signature.args, strict=True)
        return emit(builder, *(_convert(context, builder, value, kind, common) for value, kind in operands))

    if arity == 1:
        type_callable(function)(lambda _: lambda a: result_type(a))
        lower_builtin(function, _LanesType)(lower)
    else:
        type_callable(function)(lambda _: lambda a, b: result_type(a, b))
        for operands in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
            lower_builtin(function, *operands)(lower)


for _name, _emit in {
    "add": ir.IRBuilder.fadd,
    "sub": ir.IRBuilder.fsub,
    "mul": ir.IRBuilder.fmul,
    "truediv": ir.IRBuilder.fdiv,
    "and": ir.IRBuilder.and_,
    "or": ir.IRBuilder.or_,
}.items():
    _define(getattr(operator, f"__{_name}__"), 2, _emit)
    _define(getattr(operator, f"__i{_name}__"), 2, _emit)
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _define(getattr(operator, _name), 2, lambda ops, a, b, sign=_sign: ops.fcmp_ordered(sign, a, b), _MASK)
_define(max, 2, lambda ops, a, b: ops.select(ops.fcmp_ordered(">", a, b), a, b))
_define(min, 2, lambda ops, a, b: ops.select(ops.fcmp_ordered("<", a, b), a, b))
_define(operator.neg, 1, ir.IRBuilder.fneg)
_define(operator.invert, 1, ir.IRBuilder.not_)
_define(abs, 1, lambda ops, a: _call_llvm(ops, "fabs", a.type, a))
_define(math.sqrt, 1, lambda ops, a: _call_llvm(ops, "sqrt", a.type, a))


def _address(context: Any, builder: Any, signature: Any, values: Any, width: int) -> Any:
    """Where the lanes begin. Under NUMBA_BOUNDSCHECK both of their ends are checked."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    offset = index if kind.ndim == 1 else builder.mul(index, index.type(width))
    if context.enable_boundscheck:
        for end in (offset, builder.add(offset, index.type(width - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    vector = context.get_value_type(_LanesType(kind.dtype, width))
    return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())


def _holds_lanes(array: Any) -> bool:
    return array.layout == "C" and array.ndim <= 2 and isinstance(array.dtype, types.Float)


def _accessors(width: int) -> tuple[Any, Any]:
    @_primitive
    def load(_: Any, array: Any, index: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(_address(context, builder, signature, values, width), align=4)

        return (_LanesType(array.dtype, width)(array, index), lower) if _holds_lanes(array) else None

    @_primitive
    def store(_: Any, array: Any, index: Any, value: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
            converted = _convert(context, builder, values[2], value, _LanesType(array.dtype, width))
            builder.store(converted, _address(context, builder, signature, values, width), align=4)

        return (types.void(array, index, value), lower) if _holds_lanes(array) else None

    return load, store


# Row `index` of a block, or ``array[index : index + LANES]`` of a 1-D array. No negative indices.
load, store = _accessors(LANES)
# The same for eight float32 lanes, so a block's `index` counts half rows. They take arithmetic only, and are for a
# formula with more values at once than the processor has registers for.
load_half, store_half = _accessors(LANES // 2)


def _conversion(target: _LanesType) -> Any:
    @_primitive
    def convert(_: Any, value: Any) -> Any:
        return target(value), lambda context, ops, _, values: _convert(context, ops, values[0], value, target)

    return convert


single = _conversion(_SINGLE)  # a scalar or lanes, as float32 lanes
double = _conversion(_DOUBLE)  # the same, as float64 lanes


@_primitive
def where(_: Any, mask: Any, if_true: Any, if_false: Any) -> Any:
    """Choose lane by lane."""
    result = _widest((if_true, if_false)) or _SINGLE

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        choices = (_convert(context, builder, values[i], signature.args[i], result) for i in (1, 2))
        return builder.select(values[0], *choices)

    return result(mask, if_true, if_false), lower


@_primitive
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, as a step of its own. In a recurrence, LLVM would otherwise make all of `c` wait for `b`."""
    result = _widest((a, b, c))
    assert result is not None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = [_convert(context, builder, values[i], signature.args[i], result) for i in range(3)]
        return _call_llvm(builder, "fmuladd", operands[0].type, *operands)

    return result(a, b, c), lower


@_primitive
def any_lane(_: Any, mask: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(mask), lower


@_primitive
def highest_lane(_: Any, value: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call_llvm(builder, "vector.reduce.fmax", values[0].type.element, values[0])

    return value.dtype(value), lower


@_primitive
def split_exponent(_: Any, value: Any) -> Any:
    """Positive float32 lanes as (m, e), where value = m·2^e and √½ ≤ m < √2."""
    fraction_bits = _INTEGERS([23] * LANES)
    root_half = _INTEGERS([int(np.float32(math.sqrt(0.5)).view(np.int32))] * LANES)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits, floats = builder.bitcast(values[0], _INTEGERS), values[0].type
        exponent = builder.ashr(builder.sub(bits, root_half), fraction_bits)
        mantissa = builder.bitcast(builder.sub(bits, builder.shl(exponent, fraction_bits)), floats)
        return context.make_tuple(
            builder, signature.return_type, [mantissa, builder.sitofp(exponent, floats)]
        )

    return types.UniTuple(_SINGLE, 2)(_SINGLE), lower


@_primitive
def shift_in(_: Any, first: Any, value: Any) -> Any:
    """Each lane takes the value of the lane before it, and lane 0 takes the scalar `first`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        filler = _convert(context, builder, values[0], first, value)
        return builder.shuffle_vector(values[1], filler, _INTEGERS([LANES, *range(LANES - 1)]))

    return value(first, value), lower
