"""What Numba is taught: plain functions as helpers, methods on NamedTuples, and borrowed arrays."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numba
from numba import types
from numba.core.typing.templates import AttributeTemplate, infer_getattr, infer_global
from numba.extending import lower_builtin, models, register_model, type_callable

Value = TypeVar("Value")

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


class _Helper(types.Dispatcher):  # type: ignore[misc]
    """A function that is compiled once for each signature, not again for each caller or constant argument."""

    def __init__(self, function: Callable[..., Any], inline: bool, **options: Any) -> None:
        # The base class holds its dispatcher only weakly.
        self.kept = numba.njit(function, forceinline=inline, no_cpython_wrapper=True, **OPTIONS, **options)
        super().__init__(self.kept)

    def get_call_type(self, context: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        return super().get_call_type(context, tuple(map(types.unliteral, arguments)), keywords)


class _Method(types.BoundFunction):  # type: ignore[misc]
    """A helper, bound to a NamedTuple."""

    def __init__(self, helper: _Helper, this: Any) -> None:
        super().__init__(type("Template", (), {"key": helper}), this)

    def get_call_type(self, context: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        return self.typing_key.get_call_type(context, (self.this, *arguments), keywords).as_method()

    def get_impl_key(self, signature: Any) -> Any:
        return self.typing_key.get_impl_key(signature)


register_model(_Helper)(models.OpaqueModel)
register_model(_Method)(lambda manager, method: manager[method.this])
_methods_of: dict[type, dict[str, _Helper]] = {}


@infer_getattr
class _Methods(AttributeTemplate):  # type: ignore[misc]
    key = types.BaseNamedTuple

    def generic_resolve(self, record: Any, name: str) -> _Method | None:
        helper = _methods_of.get(record.instance_class, {}).get(name)
        return None if helper is None else _Method(helper, record)


def expose_function(name: Callable[..., Any], body: Callable[..., Any], inline: bool = False, **options: Any) -> None:
    """Make compiled code that calls `name` run `body`."""
    infer_global(name, _Helper(body, inline, **options))


def expose_methods(record: type, methods: Mapping[str, Callable[..., Any]]) -> None:
    """Let compiled code call the methods of a NamedTuple class. They are inlined."""
    if record not in _methods_of:
        _methods_of[record] = {name: _Helper(method, inline=True) for name, method in methods.items()}


def borrowed(value: Value) -> Value:
    """In a kernel, an array or a tuple of them without reference counts; in Python, `value` itself.

    Counting is atomic, which slows a hot loop and makes threads wait for each other. Borrow only a kernel's arguments,
    and never return them.
    """
    return value


def _without_owner(context: Any, builder: Any, kind: Any, held: Any) -> Any:
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, held)
        for owner in ("meminfo", "parent"):
            setattr(array, owner, getattr(array, owner).type(None))
        return array._getvalue()
    if isinstance(kind, types.BaseTuple):
        parts = [_without_owner(context, builder, part, builder.extract_value(held, i)) for i, part in enumerate(kind)]
        return context.make_tuple(builder, kind, parts)
    context.nrt.incref(builder, kind, held)
    return held


type_callable(borrowed)(lambda context: lambda value: value)
lower_builtin(borrowed, types.Any)(
    lambda context, builder, signature, held: _without_owner(context, builder, signature.args[0], held[0])
)
