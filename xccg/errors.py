"""Faults in what a user supplies, as opposed to bugs."""

from typing import NoReturn


class XccgError(Exception):
    """The base class of the errors that bad input, a bad setting or a damaged model causes.

    The message names the place and the cause. The command line prints it without a traceback.

    Examples:
        >>> try:
        ...     parser.parse("Owls hunt.", nbest=0)
        ... except xccg.XccgError as error:
        ...     print(error)
        nbest: must be at least 1, not 0
    """

    status = 1


class InputError(XccgError):
    """Bad input, with where it is (such as `train.auto:12`) and what is wrong with it."""

    def __init__(self, place: object, cause: str) -> None:
        super().__init__(place, cause)
        self.place = str(place)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


def refuse(error: InputError) -> NoReturn:
    """What a reader does with a fault, unless its caller gives it an `on_error`."""
    raise error


class BadValue(InputError, ValueError):
    """An argument of a Python call has a wrong value."""


class BadType(InputError, TypeError):
    """An argument of a Python call has a wrong type."""


class PartlyParsed(XccgError):
    """The run reached its end, but some sentences have only a placeholder in the output."""

    status = 3
