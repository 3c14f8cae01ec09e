"""Frozen dataclasses from TOML files and `key=value` overrides, with every value checked."""

import dataclasses
import difflib
import functools
import math
import os
import tomllib
import typing
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

import numpy as np
from flax import traverse_util

from xccg.bounds import Bounds, Positive
from xccg.errors import InputError
from xccg.formats.textfile import read_lines

T = TypeVar("T")
_LONGEST_PATH = 4096
_PACKAGE = Path(__file__).parents[1]


class Setting(NamedTuple):
    value: Any
    source: str
    """The file or flag that gave it."""


@dataclasses.dataclass(frozen=True)
class Compute:
    """The keys under `compute`: how the device calculates. They may change when a run resumes."""

    precision: Literal["float32", "tensorfloat32", "bfloat16"] = "float32"
    """The precision of float32 matrix products on a GPU or TPU. A CPU always uses float32."""


@dataclasses.dataclass(frozen=True)
class RunSettings:
    """The keys that every system's config has."""

    seed: int = 0
    """Fixes the starting weights, the batches and dropout."""
    epochs: Positive = 1000
    """No stage runs more epochs than this. An annealed learning rate then reaches zero sooner."""
    start_from: str = ""
    """An earlier work directory, or a folder of them. A stage that was trained there with the same
    settings, data and code is copied instead of being trained again."""
    ignore_edits: bool = False
    """Whether to resume even if xccg's source has been edited since the run began."""
    keep_checkpoints: Literal["best", "all"] = "best"
    """`best` keeps each stage's best checkpoint and its latest. `all` keeps one for every epoch."""
    compute: Compute = Compute()


def flatten(tree: Mapping[str, Any]) -> dict[str, Any]:
    """Nested tables as one, with dotted keys."""
    return traverse_util.flatten_dict(dict(tree), sep=".")


def read_settings(path: str | Path | None, overrides: Iterable[str] = ()) -> dict[str, Setting]:
    """A file's settings, over those of the file that it `extends`, and under the overrides."""
    settings = {} if path is None else _read_file(Path(path), ())
    for override in overrides:
        key, equals, text = (part.strip() for part in override.partition("="))
        if not equals:
            raise InputError(f"--set {override}", "expected key=value")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except (ValueError, RecursionError):
            value = text
        settings[key] = Setting(value, f"--set {override}")
    return settings


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110  `Path.exists` raises for a name that is too long.


def bundled_config(name: str | Path) -> Path:
    """The project's own `configs/` are found from anywhere, in a checkout or in a wheel."""
    return next((p for p in (_PACKAGE / name, _PACKAGE.parent / name) if _exists(p)), Path(name))


def _read_file(path: Path, seen: tuple[Path, ...]) -> dict[str, Setting]:
    path = path if _exists(path) else bundled_config(path)
    if path.resolve() in seen:
        raise InputError(path, "extends itself")
    text = "".join(f"{line}\n" for _, line in read_lines(path))
    try:
        table = flatten(tomllib.loads(text))
    except RecursionError:
        raise InputError(path, "malformed TOML: it nests too deeply") from None
    except ValueError as error:
        raise InputError(path, f"malformed TOML: {error}") from None
    base = table.pop("extends", None)
    settings = {}
    if base is not None:
        if not isinstance(base, str) or "\0" in base or len(base) > _LONGEST_PATH:
            raise InputError(path, "'extends' must be the name of a file")
        beside = path.parent / base
        settings = _read_file(beside if _exists(beside) else Path(base), (*seen, path.resolve()))
    return settings | {key: Setting(value, str(path)) for key, value in table.items()}


def apply(defaults: T, settings: Mapping[str, Setting]) -> T:
    """A copy of a dataclass of defaults with the settings in place."""
    known = _keys(defaults)
    for key, (value, source) in settings.items():
        if key not in known and f"{key.rpartition('.')[0]}.*" not in known:
            close = difflib.get_close_matches(key, known, 1)
            hint = f"; did you mean '{close[0]}'?" if close else ""
            raise InputError(source, f"unknown config key '{key}'{hint}")
        try:
            defaults = _replace(defaults, key.split("."), value)
        except ValueError as error:
            raise InputError(source, f"'{key}' must be {error}, not {value!r}") from None
    return defaults


def restore(defaults: T, stored: Mapping[str, Any], source: object) -> T:
    """The inverse of `dataclasses.asdict`. A key added since it was stored keeps its default."""
    return apply(defaults, {k: Setting(v, str(source)) for k, v in flatten(stored).items()})


def part(kind: type[T], whole: Any) -> T:
    """The fields of `whole` that the dataclass `kind` has too, as a `kind`."""
    names = (field.name for field in dataclasses.fields(kind))  # type: ignore[arg-type]
    return kind(**{name: getattr(whole, name) for name in names})


def _keys(config: Any) -> list[str]:
    keys = []
    for name in _kinds(config.__class__):
        own = getattr(config, name)
        inner = _keys(own) if dataclasses.is_dataclass(own) else ["*"] * isinstance(own, dict)
        keys += [f"{name}.{key}" for key in inner] or [name]
    return keys


@functools.cache  # Parsing applies its options at each call.
def _kinds(config: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(config, include_extras=True)
    return {field.name: hints[field.name] for field in dataclasses.fields(config)}


def _replace(config: Any, path: list[str], value: Any) -> Any:
    name, *rest = path
    if isinstance(config, dict):  # A table whose keys are the user's own.
        if type(value) not in (bool, int, float, str):
            raise ValueError("a number, a string, true or false")
        return config | {name: value}
    if rest:
        value = _replace(getattr(config, name), rest, value)
    else:
        value = _checked(_kinds(config.__class__)[name], value)
    return dataclasses.replace(config, **{name: value})


def _checked(kind: Any, value: Any) -> Any:
    """The value, if it is of this type. Numbers are not negative unless their bounds say so."""
    bounds, value = Bounds(), value.item() if isinstance(value, np.generic) else value
    if typing.get_origin(kind) is Annotated:
        kind, bounds = typing.get_args(kind)
    if typing.get_origin(kind) is Literal:
        if value not in typing.get_args(kind):
            raise ValueError("one of " + ", ".join(map(str, typing.get_args(kind))))
        return value
    if kind is str and isinstance(value, list) and all(isinstance(word, str) for word in value):
        return " ".join(value)  # The keys that take several words.
    if kind not in (int, float):
        if type(value) is not kind:
            raise ValueError("true or false" if kind is bool else "a string")
        return value
    if type(value) not in (int, kind) or not bounds.low <= value <= min(bounds.high, 2**31 - 1):
        upper = "up" if math.isinf(bounds.high) else f"to {bounds.high}"
        raise ValueError(f"a {'whole ' * (kind is int)}number from {bounds.low} {upper}")
    return kind(value)
