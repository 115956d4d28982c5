"""Generated from the core's declarations by `make generate`. Do not edit."""


class Figures:
    """The numbers in a message. Each is None where it does not apply."""

    position: int | None = None
    """The faulty character of parsed text, counted in code points from 0."""

    expected_length: int | None = None
    """How many letters and digits the text should have."""

    found_length: int | None = None
    """How many letters and digits the text has."""

    max_length: int | None = None
    """The longest text that is accepted."""

    found: int | None = None
    """The number that was refused."""

    min: int | None = None
    """The lowest number that is accepted."""

    max: int | None = None
    """The highest number that is accepted."""

    left: int | None = None
    """How many values are left."""

    worker: int | None = None
    """The worker number concerned."""

    offset_ms: int | None = None
    """How far the clock is behind, or a stamp is ahead, in milliseconds."""

    timeout_ms: int | None = None
    """How long the call was allowed to wait, in milliseconds."""

    unix_ms: int | None = None
    """The Unix time of the seam, or of the end of the layout, in milliseconds."""

    retry_at_ms: int | None = None
    """The earliest Unix time at which the same call may succeed, by the generator's clock."""

    index: int | None = None
    """The faulty item of a list, counted from 0."""
