"""Processor instructions that numba lacks, for use inside kernels."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from lmapps.support.arrays import Array, Ints


def _instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(definition))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, pointee: Any) -> Any:
    buffer = cgutils.create_struct_proxy(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(buffer.data, [arguments[1]]), pointee.as_pointer())


@_instruction
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
        int32 = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [address, int32(0), int32(3), int32(1)])  # read, keep, data

    return types.void(array, types.int64), generate


@_instruction
def load_eight_bytes(typing_context: Any, buffer: Any, index: Any) -> Any:
    """Read `buffer[index : index + 8]` as one little-endian integer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, ir.IntType(64))
        return builder.load(address, align=1)

    return types.int64(buffer, types.int64), generate


@_instruction
def trailing_zeros(typing_context: Any, value: Any) -> Any:
    """Count the zero bits below the lowest one."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


@_instruction
def bit_length(typing_context: Any, value: Any) -> Any:
    """Like `int.bit_length`, for a value that is not negative."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(ir.IntType(64)(64), builder.ctlz(arguments[0], ir.IntType(1)(0)))

    return types.int64(types.int64), generate


def _everywhere(builder: Any, value: Any, lanes: int) -> Any:
    int32, zeros = ir.IntType(32), ir.Constant(ir.VectorType(value.type, lanes), None)
    first = builder.insert_element(zeros, value, int32(0))
    return builder.shuffle_vector(first, zeros, ir.Constant(ir.VectorType(int32, lanes), None))


def _first_lanes(builder: Any, length: Any, lanes: int, item: Any) -> Any:
    """Flag the lanes below `length`, comparing integers of the type `item`."""
    is_short = builder.icmp_signed("<", length, length.type(lanes))
    length = builder.trunc(builder.select(is_short, length, length.type(lanes)), item)
    places = ir.Constant(ir.VectorType(item, lanes), list(range(lanes)))
    return builder.icmp_signed("<", places, _everywhere(builder, length, lanes))


def _load_lanes(builder: Any, address: Any, inside: Any) -> Any:
    """Read the flagged lanes of a vector. The others are zero."""
    vector, int32 = address.type.pointee, ir.IntType(32)
    shape = ir.FunctionType(vector, [address.type, int32, inside.type, vector])
    name = f"llvm.masked.load.v{vector.count}{vector.element.intrinsic_name}.p0"
    load = cgutils.get_or_insert_function(builder.module, shape, name)
    return builder.call(load, [address, int32(1), inside, ir.Constant(vector, None)])


def _bits_up_to(
    context: Any, builder: Any, signature: Any, arguments: Any, width: int, compare: Any
) -> Any:
    """Compare a 64-byte vector of integers with a limit, reading nothing beyond the length."""
    lanes, item, int64 = 512 // width, ir.IntType(width), ir.IntType(64)
    inside = _first_lanes(builder, arguments[2], lanes, item)
    address = _address(context, builder, signature, arguments, ir.VectorType(item, lanes))
    values = _load_lanes(builder, address, inside)
    limits = _everywhere(builder, builder.trunc(arguments[3], item), lanes)
    hits = builder.and_(inside, compare("<=", values, limits))
    return builder.zext(builder.bitcast(hits, ir.IntType(lanes)), int64)


@_instruction
def count_up_to(typing_context: Any, array: Any, start: Any, length: Any, limit: Any) -> Any:
    """Count the values up to `limit` in `array[start : start + length]`: at most 16 int32s."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        hits = _bits_up_to(context, builder, signature, arguments, 32, builder.icmp_signed)
        return builder.ctpop(hits)

    return types.int64(array, types.int64, types.int64, types.int64), generate


@_instruction
def bytes_up_to(typing_context: Any, buffer: Any, start: Any, length: Any, limit: Any) -> Any:
    """Set a bit for each byte up to `limit` among the first 64 of `buffer[start:][:length]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _bits_up_to(context, builder, signature, arguments, 8, builder.icmp_unsigned)

    return types.int64(buffer, types.int64, types.int64, types.int64), generate


LANES = 32


@_instruction
def add_to_lanes(
    typing_context: Any, array: Any, start: Any, length: Any, sums: Any, factor: Any
) -> Any:
    """Add `factor * array[start : start + length]` to the LANES floats of `sums`, at most.

    With `sums` on the stack, they stay in registers. numba's own loops are slow on so few floats.
    """
    if not array.dtype == sums.dtype == types.float32:
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), LANES)
        inside = _first_lanes(builder, arguments[2], LANES, ir.IntType(32))
        part = _load_lanes(
            builder, _address(context, builder, signature, arguments, vector), inside
        )
        scaled = builder.fmul(_everywhere(builder, arguments[4], LANES), part)
        data = cgutils.create_struct_proxy(sums)(context, builder, arguments[3]).data
        address = builder.bitcast(data, vector.as_pointer())
        builder.store(builder.fadd(builder.load(address, align=4), scaled), address, align=4)

    return types.void(array, types.int64, types.int64, sums, types.float32), generate


@_instruction
def get(typing_context: Any, array: Any, index: Any) -> Any:
    """Read `array[index]` without numba's allowance for a negative index."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = context.get_data_type(array.dtype)
        return builder.load(_address(context, builder, signature, arguments, item))

    return array.dtype(array, types.int64), generate


@_instruction
def choose(typing_context: Any, condition: Any, when_true: Any, when_false: Any) -> Any:
    """Pick a value without a branch, for a condition that the processor cannot predict."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    common = typing_context.unify_types(when_true, when_false)
    return common(types.boolean, common, common), generate


@_instruction
def on_stack(typing_context: Any, length: Any, item: Any) -> Any:
    """Return a small array of constant length that costs no allocation. Never return it."""
    if not isinstance(length, types.IntegerLiteral):
        return None
    result = types.Array(item.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element = context.get_data_type(item.dtype)
        data = cgutils.alloca_once(builder, element, size=length.literal_value)
        return _view(context, builder, result, data, arguments[0])

    return result(length, item), generate


def _view(context: Any, builder: Any, array_type: Any, data: Any, length: Any) -> Any:
    size = ir.IntType(64)(context.get_abi_sizeof(data.type.pointee))
    view = context.make_array(array_type)(context, builder)
    context.populate_array(
        view, data=data, shape=[length], strides=[size], itemsize=size, meminfo=None
    )
    return view._getvalue()


@_instruction
def find_byte(typing_context: Any, buffer: Any, start: Any, byte: Any) -> Any:
    """Return the first place of `byte` from `start` on, or the buffer's length."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        int64 = ir.IntType(64)
        first = _address(context, builder, signature, arguments, ir.IntType(8))
        size = cgutils.create_struct_proxy(buffer)(context, builder, arguments[0]).nitems
        shape = ir.FunctionType(first.type, [first.type, ir.IntType(32), int64])
        memchr = cgutils.get_or_insert_function(builder.module, shape, "memchr")
        found = builder.call(memchr, [first, arguments[2], builder.sub(size, arguments[1])])
        distance = builder.sub(builder.ptrtoint(found, int64), builder.ptrtoint(first, int64))
        is_absent = cgutils.is_null(builder, found)
        return builder.select(is_absent, size, builder.add(arguments[1], distance))

    return types.int64(buffer, types.int64, types.int32), generate


def addresses(*arrays: Array) -> Ints:
    """Return the address and length of each array, for `array_at`."""
    return np.array([(array.ctypes.data, len(array)) for array in arrays], np.int64).ravel()


@_instruction
def array_at(typing_context: Any, table: Any, place: Any, item: Any) -> Any:
    """Return a read-only view of the array at this place in a table of `addresses`.

    Passing an array from Python costs as much as scoring a word, so one table stands for many.
    """
    result = types.Array(item.dtype, 1, "C", readonly=True)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        int64, element = ir.IntType(64), context.get_data_type(item.dtype)
        pair = [arguments[0], builder.shl(arguments[1], int64(1))]
        entry = _address(context, builder, signature, pair, int64)
        data = builder.inttoptr(builder.load(entry), element.as_pointer())
        return _view(context, builder, result, data, builder.load(builder.gep(entry, [int64(1)])))

    return result(table, types.int64, item), generate
