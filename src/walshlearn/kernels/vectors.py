"""A 64-byte vector type for kernels, with the usual operators.

Only target-independent LLVM operations are used, so a CPU with narrower registers gets the same results.
Numba's disk cache does not notice edits here: run `make clean` after one.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from walshlearn.kernels.compiler import VECTOR_BYTES


class Vector(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        self.lanes = 8 * VECTOR_BYTES // element.bitwidth
        self.is_float = isinstance(element, types.Float)
        super().__init__(f"Vector({element})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.element).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _typed(signature: Any, emit: Callable) -> tuple:
    """An intrinsic's definition, from `emit(context, builder, *arguments)`."""
    return signature, lambda context, builder, _, arguments: emit(context, builder, *arguments)


def _shuffle(builder: Any, first: Any, second: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes)))


def _broadcast(context: Any, builder: Any, value: Any, given: Any, vector: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    blank = ir.Constant(context.get_value_type(vector), None)
    scalar = context.cast(builder, value, given, vector.element)
    return _shuffle(builder, builder.insert_element(blank, scalar, ir.IntType(32)(0)), blank, [0] * vector.lanes)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(Vector(array_type.dtype))
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The vector that starts at a flat index of a C-contiguous array. Bounds are not checked."""
    vector = Vector(array.dtype)

    def emit(context: Any, builder: Any, data: Any, at: Any) -> Any:
        address = _address(context, builder, array, data, at)
        return builder.load(address, align=1, typ=context.get_value_type(vector))

    return _typed(vector(array, types.intp), emit) if array.layout == "C" else None


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """The counterpart of `load`."""

    def emit(context: Any, builder: Any, data: Any, at: Any, value: Any) -> Any:
        builder.store(value, _address(context, builder, array, data, at), align=1)
        return context.get_dummy_value()

    fits = array.layout == "C" and array.mutable and array.dtype == vector.element
    return _typed(types.void(array, types.intp, vector), emit) if fits else None


@intrinsic
def splat(_: Any, scalar: Any) -> Any:
    """A vector with `scalar` in every lane."""
    vector = Vector(types.unliteral(scalar))
    return _typed(vector(scalar), lambda context, builder, x: _broadcast(context, builder, x, scalar, vector))


@intrinsic
def popcount(_: Any, value: Any) -> Any:
    """The number of set bits of an integer, or of each lane of an integer vector."""
    if not isinstance(value, Vector):
        return _typed(types.int64(types.uint64), lambda context, builder, word: builder.ctpop(word))

    def emit(context: Any, builder: Any, lanes: Any) -> Any:
        name = f"llvm.ctpop.v{value.lanes}i{value.element.bitwidth}"
        function = ir.FunctionType(lanes.type, [lanes.type])
        return builder.call(cgutils.get_or_insert_function(builder.module, function, name), [lanes])

    return _typed(value(value), emit)


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit, or 64 for zero."""
    return _typed(types.int64(types.uint64), lambda context, builder, x: builder.cttz(x, cgutils.false_bit))


@intrinsic
def convert(_: Any, vector: Any, like: Any) -> Any:
    """A vector of small integers in the type of `like`, which has as many lanes."""

    def emit(context: Any, builder: Any, lanes: Any, other: Any) -> Any:
        return builder.sitofp(lanes, other.type) if like.is_float else lanes

    return _typed(like(vector, like), emit)


@intrinsic
def lanes_equal(_: Any, vector: Any, scalar: Any) -> Any:
    """A word whose bit i says whether lane i equals `scalar`."""

    def emit(context: Any, builder: Any, lanes: Any, value: Any) -> Any:
        compare = builder.fcmp_ordered if vector.is_float else builder.icmp_unsigned
        equal = compare("==", lanes, _broadcast(context, builder, value, scalar, vector))
        return builder.zext(builder.bitcast(equal, ir.IntType(vector.lanes)), ir.IntType(64))

    return _typed(types.uint64(vector, scalar), emit)


@intrinsic
def negate_where(_: Any, vector: Any, bits: Any) -> Any:
    """A float vector with lane i negated where bit i is set."""

    def emit(context: Any, builder: Any, lanes: Any, word: Any) -> Any:
        low_bits = builder.trunc(word, ir.IntType(vector.lanes))
        mask = builder.bitcast(low_bits, ir.VectorType(ir.IntType(1), vector.lanes))
        return builder.select(mask, builder.fneg(lanes), lanes)

    return _typed(vector(vector, types.uint64), emit)


@intrinsic
def lane_sums(_: Any, vectors: Any) -> Any:
    """For a tuple of 2^k vectors, a vector whose first 2^k lanes hold the sum of each."""
    vector = vectors.dtype

    def emit(context: Any, builder: Any, packed: Any) -> Any:
        add = builder.fadd if vector.is_float else builder.add
        parts = cgutils.unpack_tuple(builder, packed)
        evens, odds = range(0, 2 * vector.lanes, 2), range(1, 2 * vector.lanes, 2)
        for _ in range(vector.lanes.bit_length() - 1):
            pairs = zip(parts[::2], parts[1::2] or parts)
            parts = [add(_shuffle(builder, a, b, evens), _shuffle(builder, a, b, odds)) for a, b in pairs]
        return parts[0]

    return _typed(vector(vectors), emit)


@intrinsic
def lane_transform(_: Any, vector: Any) -> Any:
    """The Walsh-Hadamard transform of one float vector."""

    def emit(context: Any, builder: Any, value: Any) -> Any:
        lanes = range(vector.lanes)
        for span in (1 << bit for bit in range(vector.lanes.bit_length() - 1)):
            signs = ir.Constant(value.type, [-1.0 if lane & span else 1.0 for lane in lanes])
            partner = _shuffle(builder, value, value, [lane ^ span for lane in lanes])
            value = builder.fadd(builder.fmul(value, signs, flags=["contract"]), partner, flags=["contract"])
        return value

    return _typed(vector(vector), emit)


def _define(python_operator: Callable, on_integers: str, on_floats: str = "") -> None:
    """Make `vector OP vector` and `vector OP scalar` work lane by lane."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, a: Any, b: Any) -> Any:
            b = _broadcast(context, builder, b, right, left)
            if left.is_float:
                return getattr(builder, on_floats)(a, b, flags=["contract"])
            return getattr(builder, on_integers)(a, b)

        return _typed(left(left, right), emit)

    @overload(python_operator, jit_options={"forceinline": True})
    def choose(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: apply(left, right)) if isinstance(left, Vector) else None


_define(operator.add, "add", "fadd")
_define(operator.sub, "sub", "fsub")
_define(operator.mul, "mul", "fmul")
_define(operator.xor, "xor")
_define(operator.and_, "and_")
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")
