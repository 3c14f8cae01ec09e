"""A user's own loss or network, which a config names as `module:name`."""

import ast
import importlib.util
import pkgutil
import sys
from collections.abc import Iterator
from typing import Any

import flax.linen as nn

from xccg.checksums import short
from xccg.errors import InputError


def resolve(name: str, key: str) -> Any:
    if ":" not in name:
        raise InputError(key, f"must be module:name, not {name!r}")
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        hint = "; is it on PYTHONPATH?" * isinstance(error, ModuleNotFoundError)
        raise InputError(key, f"cannot import {name}: {error}{hint}") from None


def network(name: str, key: str, default: Any) -> Any:
    """The Flax module of that name, or `default` if there is no name."""
    found = resolve(name, key) if name else default
    if not (isinstance(found, type) and issubclass(found, nn.Module)):
        raise InputError(key, f"{name} is not a subclass of flax.linen.Module")
    return found


def imported_names(tree: ast.AST, package: str | None) -> Iterator[str]:
    """The dotted names that a module of `package` imports. Some may be members of modules."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            relative = "." * node.level + (node.module or "")
            yield (parent := importlib.util.resolve_name(relative, package))
            yield from (f"{parent}.{alias.name}" for alias in node.names)


def code_checksum(name: str, key: str) -> str:
    """Of the named module and the user's own that it imports. Comments and layout do not count."""
    resolve(name, key)
    first = name.partition(":")[0]
    package, pending, code = first.partition(".")[0], [first], {}
    while pending:
        module = sys.modules.get(current := pending.pop())
        file, top = getattr(module, "__file__", None) or "", current.partition(".")[0]
        is_library = top in (*sys.stdlib_module_names, "xccg") or "-packages" in file
        if module and file.endswith(".py") and current not in code:  # noqa: SIM102
            if top == package or not is_library:
                tree = ast.parse(module.__loader__.get_source(current))  # type: ignore[union-attr]
                code[current] = ast.unparse(tree)
                pending += imported_names(tree, module.__package__)
    return short(repr(sorted(code.items())))
