"""cradle.h, declared for ctypes. A test holds each structure to the header's."""

import ctypes as c
from pathlib import Path

MAX_INPUTS, MAX_RESULTS, MAX_BUFFERS, MAX_RANK = 4, 2, 32, 32
PAGE_VALUES = 1024
ERROR_DEVICE, ERROR_ARGUMENT, ERROR_MEMORY = 1, 2, 3
PARAMETER_INT, PARAMETER_FLOAT, PARAMETER_PAIR, PARAMETER_FLAG, PARAMETER_CHOICE = range(5)
GIVEN, ABSENT, NUMBER = range(3)

# Each enumeration's names, at their values.
HOST_TYPES = (
    "float32", "float64", "float16", "bfloat16", "int8", "int16", "int32", "int64",
    "uint8", "uint16", "uint32", "uint64", "bool",
)
DTYPES = ("", "bf16", "fp32", "fp16", "bfp8_b", "int32")
LAYOUTS = ("", "row-major", "tiled")
MEMORIES = ("", "dram", "l1")

Print = c.CFUNCTYPE(None, c.c_void_p, c.c_int, c.c_char_p, c.c_char_p)
Words = c.POINTER(c.c_uint32)


class Options(c.Structure):
    _fields_ = [
        ("device", c.c_char_p), ("print", Print), ("context", c.c_void_p),
        ("limit", c.c_uint64), ("timeout", c.c_double), ("trace", c.c_char_p),
        ("gdb", c.c_char_p), ("gdb_risc", c.c_char_p), ("gdb_core", c.c_int), ("seed", c.c_uint64),
        ("chip", c.c_char_p),
    ]


class Stats(c.Structure):
    _fields_ = [
        ("cores", c.c_int), ("cycles", c.c_uint64), ("slots_per_row", c.c_double),
        ("bound_by", c.c_char_p), ("bound_cycles", c.c_uint64),
    ]


class Chip(c.Structure):
    """The first fields alone."""

    _fields_ = [("name", c.c_char_p), ("cores", c.c_int), ("core_columns", c.c_int)]


class Shape(c.Structure):
    _fields_ = [("rank", c.c_int), ("size", c.c_int64 * MAX_RANK)]


class Array(c.Structure):
    _fields_ = [("data", c.c_void_p), ("type", c.c_int), ("shape", Shape)]


class Config(c.Structure):
    _fields_ = [
        ("dtype", c.c_int), ("layout", c.c_int), ("memory", c.c_int), ("cores", c.c_int),
        ("out_dtype", c.c_int), ("scalar", c.c_double), ("scalar_given", c.c_bool),
        ("schedule", c.c_int),
    ]


class Range(c.Structure):
    _fields_ = [("address", c.c_uint32), ("size", c.c_uint32)]


class Buffer(c.Structure):
    _fields_ = [
        ("dtype", c.c_int), ("pages", c.c_uint32), ("page_bytes", c.c_uint32),
        ("shard", c.c_void_p), ("address", c.c_uint32),
    ]


class Launch(c.Structure):
    _fields_ = [
        ("core_count", c.c_int), ("cores", c.POINTER(c.c_int)), ("buffers", Buffer * MAX_BUFFERS),
        ("tensor_count", c.c_int), ("tensors", c.POINTER(c.c_void_p)),
        ("semaphore_count", c.c_int), ("semaphores", Words),
        ("common_arg_count", c.c_int), ("common_args", Words),
        ("arg_count", c.c_int), ("args", Words),
        ("workspace", Range), ("tiles", c.c_uint64), ("add_stats", c.c_bool),
    ]


class Parameter(c.Structure):
    _fields_ = [
        ("name", c.c_char_p), ("alias", c.c_char_p), ("summary", c.c_char_p), ("type", c.c_int),
        ("choices", c.POINTER(c.c_char_p)), ("required", c.c_bool), ("keyword_only", c.c_bool),
        ("initial", c.c_char_p),
    ]


class Argument(c.Structure):
    _fields_ = [("name", c.c_char_p), ("value", c.c_char_p)]


class OpInfo(c.Structure):
    _fields_ = [
        ("name", c.c_char_p), ("summary", c.c_char_p), ("inputs", c.c_int),
        ("scalar", c.c_char_p), ("elementwise", c.c_bool), ("input_names", c.c_char_p * MAX_INPUTS),
        ("results", c.c_int), ("result_names", c.c_char_p * MAX_RESULTS),
        ("parameter_count", c.c_int), ("parameters", c.POINTER(Parameter)),
        ("sample_count", c.c_int), ("samples", c.c_void_p), ("backward", c.c_char_p),
        ("package", c.c_char_p), ("entry", c.c_void_p),
        ("optional_inputs", c.c_int), ("results_together", c.c_bool),
    ]


class Operand(c.Structure):
    _fields_ = [("kind", c.c_int), ("number", c.c_double)]


class Call(c.Structure):
    _fields_ = [
        ("op", c.POINTER(OpInfo)), ("argument_count", c.c_int), ("arguments", c.POINTER(Argument)),
        ("results", c.c_int), ("config", Config), ("operands", Operand * MAX_INPUTS),
    ]


class ResultInfo(c.Structure):
    _fields_ = [("shape", Shape), ("dtype", c.c_int)]


class DeviceError(RuntimeError):
    """A kernel faulted or hung, or the device is lost or missing."""


# `lib` holds the library and its firmware in a wheel, and is a link to them everywhere else.
library = c.CDLL(str(Path(__file__).with_name("lib") / "libcradle.so.2"))
library.cradle_last_error.restype = c.c_char_p
library.cradle_version.restype = c.c_char_p
library.cradle_last_stats.restype = c.POINTER(Stats)
library.cradle_device_chip.restype = c.POINTER(Chip)
library.cradle_tensor_shape.restype = c.POINTER(Shape)
library.cradle_tensor_config.restype = Config
library.cradle_l1_room.restype = Range
library.cradle_tensor_pages.restype = c.c_uint32


def error_of(status: int) -> Exception | None:
    """Of a call that this thread has just made."""
    if not status:
        return None
    kind = {ERROR_ARGUMENT: ValueError, ERROR_MEMORY: MemoryError}.get(status, DeviceError)
    return kind(library.cradle_last_error().decode(errors="replace"))


def check(status: int) -> None:
    if error := error_of(status):
        raise error
