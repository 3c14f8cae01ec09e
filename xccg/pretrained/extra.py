"""The libraries of the optional extra `pretrained`, imported on first use."""

import importlib
from types import ModuleType

from xccg.errors import XccgError


def require(library: str) -> ModuleType:
    try:
        return importlib.import_module(library)
    except ImportError as error:
        raise XccgError(
            f"a pretrained encoder needs {library}: pip install 'xccg[pretrained]'"
        ) from error
