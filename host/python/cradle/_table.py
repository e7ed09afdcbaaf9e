"""The library's table of ops, and Python's arguments matched to an entry of it."""

import ctypes as c
import functools
import inspect
import numbers
import operator
from dataclasses import dataclass
from typing import Any, Sequence

from . import _library as api
from ._arrays import gradient_error, needs_gradient
from ._library import check, library
from ._values import Path, UsageError, config_of, package_name

SETTINGS = ("dtype", "out_dtype", "layout", "memory", "cores", "schedule")


def built_in_names() -> list[str]:
    ops, count = c.POINTER(api.OpInfo)(), c.c_size_t()
    check(library.cradle_ops(c.byref(ops), c.byref(count)))
    return [ops[i].name.decode() for i in range(count.value)]


def _is_built_in(name: Path) -> bool:
    return isinstance(name, str) and "/" not in name


@dataclass(frozen=True)
class Parameter:
    name: str
    summary: str
    type: int
    required: bool
    keyword_only: bool
    default: str | None

    def text_of(self, value: Any) -> bytes:
        """As the command line has it. The library checks its range."""
        if needs_gradient(value):
            raise gradient_error(f"the parameter {self.name} cannot have one")
        try:
            if self.type == api.PARAMETER_FLAG:
                return {False: b"false", True: b"true"}[value]
            if self.type == api.PARAMETER_CHOICE:
                return str.lower(value).encode()
            if self.type == api.PARAMETER_PAIR:
                pair = value if isinstance(value, Sequence) else [value]
                return b",".join(b"%d" % operator.index(size) for size in pair)
            whole = isinstance(value, numbers.Integral) or float(value).is_integer()
            return b"%d" % value if whole and value else b"%r" % float(value)
        except (TypeError, KeyError):
            raise TypeError(f"{self.name} cannot be {value!r}") from None


@dataclass
class Call:
    """What a caller asked for. `arguments` and `settings` hold only what was given."""

    op: "Op"
    inputs: list[Any]
    arguments: dict[str, Any]
    settings: dict[str, Any]
    results: int

    def kinds(self) -> list[int]:
        """Of each input. Numbers with nothing else beside them are arrays of rank 0."""
        is_number = [self.op.elementwise and isinstance(x, numbers.Real) for x in self.inputs]
        return [api.ABSENT if x is None else api.NUMBER if number and not all(is_number)
                else api.GIVEN for x, number in zip(self.inputs, is_number)]

    def given(self) -> list[Any]:
        """The inputs, with None for one that is absent or a number."""
        return [x if kind == api.GIVEN else None for x, kind in zip(self.inputs, self.kinds())]

    def for_library(self) -> api.Call:
        operands = [api.Operand(kind, float(x) if kind == api.NUMBER else 0)
                    for x, kind in zip(self.inputs, self.kinds())]
        texts = [api.Argument(name.encode(), self.op.parameters[name].text_of(value))
                 for name, value in self.arguments.items()]
        return api.Call(self.op.handle, len(texts), (api.Argument * len(texts))(*texts),
                        self.results, config_of(**self.settings), tuple(operands))


class Op:
    """Its arguments are the inputs, the parameters, and return_NAME for each further result."""

    def __init__(self, name: Path) -> None:
        self.handle, self._close = c.POINTER(api.OpInfo)(), library.cradle_op_close
        check(library.cradle_op_open(package_name(name), c.byref(self.handle)))
        info = self.handle.contents
        self.name: str = info.name.decode()
        self.summary: str = info.summary.decode()
        self.built_in, self.elementwise = _is_built_in(name), bool(info.elementwise)
        self.backward: str | None = info.backward and info.backward.decode()
        self.inputs = [name.decode() for name in info.input_names[:info.inputs]]
        self.required = self.inputs[:info.inputs - info.optional_inputs]
        self.least_results: int = info.results if info.results_together else 1
        self.requests = [f"return_{name.decode()}"
                         for name in info.result_names[self.least_results:info.results]]
        self.parameters: dict[str, Parameter] = {}
        self._spellings = {name: name for name in (*self.inputs, *self.requests)}
        for entry in info.parameters[:info.parameter_count]:
            parameter = Parameter(entry.name.decode(), (entry.summary or b"").decode(), entry.type,
                                  entry.required, entry.keyword_only,
                                  entry.initial and entry.initial.decode())
            self.parameters[parameter.name] = parameter
            for spelling in entry.name, entry.alias or entry.name:
                self._spellings[spelling.decode()] = parameter.name
        self._positional = [
            *self.inputs, *(name for name, p in self.parameters.items() if not p.keyword_only),
            *self.requests]

    def __del__(self) -> None:
        self._close(self.handle)

    def bind(self, positional: Sequence[Any], keywords: dict[str, Any]) -> Call:
        given = dict(zip(self._positional, positional))
        settings = {}
        for spelling, value in keywords.items():
            name = self._spellings.get(spelling)
            if spelling in SETTINGS and name:
                raise UsageError(f"{spelling} is both a setting and a parameter of {self.name}")
            if spelling not in SETTINGS and not name:
                raise UsageError(f"{self.name} takes no {spelling}")
            if value is None:
                continue
            if not name:
                settings[spelling] = value
            elif name in given:
                raise UsageError(f"{self.name} was given its {name} twice")
            else:
                given[name] = value
        if len(positional) > len(self._positional) or any(x not in given for x in self.required):
            plural = "" if len(self.required) == 1 else "s"
            raise UsageError(f"{self.name} takes {len(self.required)} input{plural}: "
                             f"{self.name}({', '.join(self._positional)})")
        inputs = [given.pop(name, None) for name in self.inputs]
        wanted = [count for count, name in enumerate(self.requests, 2) if given.pop(name, False)]
        arguments = {name: value for name, value in given.items() if value is not None}
        return Call(self, inputs, arguments, settings, max(wanted, default=self.least_results))

    def signature(self) -> inspect.Signature:
        kind = inspect.Parameter
        required = {*self.required, *(name for name, p in self.parameters.items() if p.required)}
        keywords = [name for name, p in self.parameters.items() if p.keyword_only]
        return inspect.Signature([
            kind(name,
                 kind.POSITIONAL_OR_KEYWORD if name in self._positional else kind.KEYWORD_ONLY,
                 default=kind.empty if name in required else None)
            for name in (*self._positional, *keywords, *SETTINGS, "device")])

    def documentation(self) -> str:
        lines = [f"{name}: {p.summary}" + (f" (default: {p.default})" if p.default else "")
                 for name, p in self.parameters.items()]
        return "\n\n".join(filter(None, [self.summary, "\n".join(lines), "See cradle.run."]))


_built_in = functools.cache(Op)


def find(name: Path) -> Op:
    """A user's op is read anew, since it may have been rebuilt."""
    return _built_in(str(name)) if _is_built_in(name) else Op(name)


def find_attribute(owner: str, name: str) -> Op:
    """A built-in op, for __getattr__."""
    try:
        if name.isidentifier() and not name.startswith("_"):
            return find(name)
    except ValueError:
        pass
    raise AttributeError(f"{owner} has no op or attribute '{name}'")
