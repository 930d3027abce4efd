"""Stand-ins for libraries that are not installed: plots, models, dashboards, and whatever is unknown."""

from __future__ import annotations

import types
from typing import Any, Callable

# In the path of what a call made from the program's data.
_FED = "(data)"
_MODEL_PACKAGES = ("sklearn", "xgboost", "lightgbm", "catboost", "keras", "tensorflow", "torch", "statsmodels")

# For the few calls whose results the rest of a program depends on, by their last name; see `shims`.
behaviours: dict[str, Callable[..., Any]] = {}


class Stub:
    """Accepts anything, and gives itself."""

    __array_ufunc__ = None

    def __init__(self, path: str) -> None:
        self.__dict__["_path"] = path

    @property
    def __harvester_cause__(self) -> str:
        if self._path.startswith(_MODEL_PACKAGES):
            return "<model>"
        return "<library>" if _FED in self._path or "()" not in self._path else "<loaded>"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "dtype":
            return _special(name)
        return self.__dict__.setdefault(name, Stub(f"{self._path}.{name}"[:200]))

    def __call__(*args: Any, **kwargs: Any) -> Any:
        self, *given = args
        behaviour = behaviours.get(self._path.rpartition(".")[2])
        result = behaviour(*given, **kwargs) if behaviour else None
        if result is not None:
            return result
        decorates = len(given) == 1 and not kwargs and isinstance(given[0], (types.FunctionType, type))
        fed = any(hasattr(type(each), "shape") for each in (*given, *kwargs.values()))
        return given[0] if decorates else Stub(self._path + (_FED if fed else "()"))

    def __mro_entries__(self, _: object) -> tuple[type]:
        return (type("Base", (_Base,), {}),)

    def __iter__(self) -> Any:
        return iter(())

    def __contains__(self, _: object) -> bool:
        return False

    def __exit__(self, *_: object) -> None:
        return None

    def __len__(self) -> int:
        return 1

    __index__ = __int__ = __len__

    def __float__(self) -> float:
        return 1.0

    def __format__(self, _: str) -> str:
        return "stub"

    def __hash__(self) -> int:
        return id(self)


def _special(name: str) -> Any:
    if name in ("__all__", "__path__"):
        return []
    if name in ("__name__", "__version__"):
        return "stub"
    raise AttributeError(name)


class _Base:
    def __init__(*_: Any, **__: Any) -> None:
        pass


def _itself(self: Stub, *_: Any) -> Stub:
    return self


_ARITHMETIC = ("add sub mul truediv floordiv mod pow and or xor matmul").split()
for _name in (*_ARITHMETIC, *("r" + name for name in _ARITHMETIC), "neg", "abs", "invert", "round", "enter"):
    setattr(Stub, f"__{_name}__", _itself)
for _name in ("lt", "le", "gt", "ge", "getitem", "setitem", "delitem"):
    setattr(Stub, f"__{_name}__", _itself)


class Lazy:
    """A name from a real library that is imported when it is first used."""

    def __init__(self, load: Callable[[], Any]) -> None:
        self.__harvester_load__ = load

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__harvester_load__(), name)

    def __call__(*args: Any, **kwargs: Any) -> Any:
        return args[0].__harvester_load__()(*args[1:], **kwargs)

    def __mro_entries__(self, bases: Any) -> tuple[Any, ...]:
        real = self.__harvester_load__()
        return real.__mro_entries__(bases) if isinstance(real, Stub) else (real,)

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self.__harvester_load__())


def loaded(thing: Any) -> Any:
    return thing.__harvester_load__() if type(thing) is Lazy else thing
