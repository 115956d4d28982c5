"""Generated from the core's declarations by `make generate`. Do not edit."""

from typing import Literal, TypeAlias

ErrorCode: TypeAlias = Literal[
    # An option is missing, unknown or out of range.
    "invalid_config",
    # An argument of a call is out of range.
    "invalid_argument",
    # The generator was closed.
    "closed",
    # A blocking call would have to wait for a promise.
    "not_ready",
    # A host callback threw, re-entered or returned nonsense.
    "callback_failed",
    # The clock is further behind its highest reading than the options allow.
    "clock_moved_back",
    # The clock stood still while the call waited for it.
    "clock_stalled",
    # The layout or format cannot hold the present time.
    "time_out_of_range",
    # A remote stamp or UUID is too far ahead of the clock.
    "drift_exceeded",
    # Someone else has the one worker number allowed.
    "worker_in_use",
    # Every worker number of the pool is taken.
    "workers_exhausted",
    # The range or period has too few values left.
    "exhausted",
    # The store gave no answer in time.
    "store_unavailable",
    # The store cannot be trusted to keep its marks.
    "store_unsafe",
    # The store has lost writes, and someone has to say where to go on from.
    "store_regressed",
    # The name is in use on this store with other settings.
    "config_mismatch",
    # The text holds nothing to parse.
    "empty",
    # The text holds a character that does not belong.
    "bad_character",
    # The text is too short or too long.
    "bad_length",
    # The check digit does not match.
    "bad_check_digit",
    # The date does not exist.
    "bad_date",
    # A field holds a value that is never issued.
    "bad_field",
    # A spreadsheet has rounded the number.
    "spreadsheet_damage",
    # The thread was interrupted while it waited.
    "interrupted",
    # There is no memory for the batch.
    "out_of_memory",
    # Tickmint itself has a fault.
    "internal",
]

Concern: TypeAlias = Literal[
    # The clock is behind its highest reading.
    "clock_behind",
    # The last call got no worker number.
    "no_worker",
    # The layout ends within a year.
    "layout_ending",
    # 90% of the segment range is used.
    "range_low",
    # 80% of the serials of an order period are used.
    "period_low",
    # Stamps are so far ahead of the clock that other nodes will refuse them.
    "stamps_ahead",
    # The store may have lost writes in the last ten minutes.
    "recent_seam",
    # IDs are coming from the fallback file.
    "fallback_in_use",
    # The fallback file cannot be used.
    "fallback_failed",
]
