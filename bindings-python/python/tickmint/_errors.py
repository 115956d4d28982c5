class TickmintError(Exception):
    """Any failure of Tickmint's.

    `code` is the same in every language. `retryable` says whether the same call may succeed later.
    `position` is the faulty character of parsed text, counted from 0.
    """

    __module__ = "tickmint"

    def __init__(
        self, message: str, code: str, retryable: bool = False, position: int | None = None
    ) -> None:
        super().__init__(message)
        self.code = code
        self.retryable = retryable
        self.position = position

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (str(self), self.code), self.__dict__


class TickmintValueError(TickmintError, ValueError):
    """A value that is out of range, or text that does not parse."""

    __module__ = "tickmint"


class TickmintTypeError(TickmintValueError, TypeError):
    """An option or argument of the wrong type."""

    __module__ = "tickmint"
