# Generated from the core's declarations by `make generate`. Do not edit.

from collections.abc import Callable
from os import PathLike
from typing import Self, type_check_only
from zoneinfo import ZoneInfo

from .._values import Engine, Layout, OrderFormat, Store

@type_check_only
class SnowflakeOptions:
    def __new__(
        cls,
        *,
        store: str | PathLike[str] | Store | Engine | None = None,
        name: str | None = None,
        worker: int | range | Callable[[], int] | None = None,
        exclusive: bool | None = None,
        layout: Layout | str | None = None,
        fields: dict[str, int] | None = None,
        lanes: int | None = None,
        above: int | str | None = None,
        max_lead_ms: int | None = None,
        hold_ms: int | None = None,
        wait_ms: int | None = None,
        spare_ms: int | None = None,
        reserve_ahead_ms: int | None = None,
        label: str | None = None,
        one_machine: bool | None = None,
        timeout_ms: int | None = None,
        clock: Callable[[], float] | None = None,
    ) -> Self:
        """Checks the options, and connects to nothing. None stands for an option's default.

        Args:
            store:
                Where reservations are kept: the path of a SQLite file, a server's URL, `memory:`,
                or a store of your own.
            name:
                Keeps this generator apart from others on the store. Give each ID column a name of
                its own. The default is `default`.
            worker:
                The worker number, a half-open range of numbers to claim from the store, or a
                function that returns the number. It counts across all of the layout's worker
                fields. With no store, you vouch that no other machine has the number.
            exclusive:
                Vouches that no other process has the worker number.
            layout:
                Which bits of an ID hold what. It is fixed for a name on its first use. The default
                is the preset `default`.
            fields:
                The values of the layout's constant fields.
            lanes:
                How many worker numbers to hold at once, for that many times the sustained rate.
                More than one needs a store. The default is 1.
            above:
                Refuses to issue at or below this ID.
            max_lead_ms:
                How far ahead of the clock IDs may be dated when ticks fill up, before calls wait.
                The default is one second, or none with `exclusive`.
            hold_ms:
                If the clock goes back by this much or less, IDs go on from its highest reading. The
                default is 1,000 ms.
            wait_ms:
                If the clock goes back further than the hold and by this much at most, a call waits
                until the clock has caught up. The default is 0 ms.
            spare_ms:
                If the clock goes back further than the wait and by this much at most, the generator
                claims another worker number, and its next IDs are lower than its last. It needs a
                store. The default is 0 ms.
            reserve_ahead_ms:
                How far ahead a generator in use reserves. It rides out a store outage of two thirds
                of this. The default is a minute, or two seconds if there are fewer than 256 worker
                numbers to claim. With 0, it lets its number go between calls.
            label:
                What `tickmint inspect --store` shows as the holder of this generator's worker
                numbers: up to 64 of `A-Z a-z 0-9 . _ - @`. The default is the program and the host,
                as in `shop.py@web-1`.
            one_machine:
                Vouches that all generators of the store run on this machine. A file store needs it
                on a platform that replicates containers, such as Kubernetes. So does a browser's
                store, for a Snowflake with no `worker`.
            timeout_ms:
                The longest that one call may wait. The default is 5,000 ms.
            clock:
                A function that returns Unix milliseconds, in place of the system's clock. It is
                called on every call.
        """

@type_check_only
class SegmentsOptions:
    def __new__(
        cls,
        *,
        store: str | PathLike[str] | Store | Engine | None = None,
        name: str | None = None,
        start: int | str | None = None,
        end: int | str | None = None,
        step: int | None = None,
        reserve_ahead_ms: int | None = None,
        fallback: str | PathLike[str] | None = None,
        fallback_size: int | None = None,
        one_machine: bool | None = None,
        timeout_ms: int | None = None,
    ) -> Self:
        """Checks the options, and connects to nothing. None stands for an option's default.

        Args:
            store:
                Where reservations are kept: the path of a SQLite file, a server's URL, `memory:`,
                or a store of your own.
            name:
                Keeps this generator apart from others on the store. Give each ID column a name of
                its own. The default is `default`.
            start:
                The lowest ID. Raising it later skips ahead. The default is 1.
            end:
                IDs stay below this. Give 2^31 for a 32-bit column. The default is 2^63-1.
            step:
                The smallest block of IDs to reserve. The default is 1,000.
            reserve_ahead_ms:
                The longest store outage that a busy generator stocks up for. The default is 600,000
                ms.
            fallback:
                A local SQLite file that keeps a range of IDs for use during an outage. The range is
                discarded if the file is found to be a copy.
            fallback_size:
                How many IDs the fallback file keeps. The default is 100,000.
            one_machine:
                Vouches that all generators of the store run on this machine. A file store needs it
                on a platform that replicates containers, such as Kubernetes. So does a browser's
                store, for a Snowflake with no `worker`.
            timeout_ms:
                The longest that one call may wait. The default is 5,000 ms.
        """

@type_check_only
class OrderNumbersOptions:
    def __new__(
        cls,
        *,
        store: str | PathLike[str] | Store | Engine | None = None,
        name: str | None = None,
        format: OrderFormat | str | None = None,
        zone: str | ZoneInfo | None = None,
        scramble_key: str | None = None,
        one_machine: bool | None = None,
        timeout_ms: int | None = None,
        clock: Callable[[], float] | None = None,
    ) -> Self:
        """Checks the options, and connects to nothing. None stands for an option's default.

        Args:
            store:
                Where reservations are kept: the path of a SQLite file, a server's URL, `memory:`,
                or a store of your own.
            name:
                Keeps this generator apart from others on the store. Give each ID column a name of
                its own. The default is `default`.
            format:
                What the numbers look like. The default template is
                `{YYMMDDHH}{business:2}{region:2}{serial:6}{luhn}`.
            zone:
                The zone of the printed date, such as `Asia/Shanghai` or `+08:00`. The default is
                UTC.
            scramble_key:
                64 hexadecimal digits that shuffle the serials, to hide how many there are.
            one_machine:
                Vouches that all generators of the store run on this machine. A file store needs it
                on a platform that replicates containers, such as Kubernetes. So does a browser's
                store, for a Snowflake with no `worker`.
            timeout_ms:
                The longest that one call may wait. The default is 5,000 ms.
            clock:
                A function that returns Unix milliseconds, in place of the system's clock. It is
                called on every call.
        """

@type_check_only
class HlcOptions:
    def __new__(
        cls,
        *,
        store: str | PathLike[str] | Store | Engine | None = None,
        name: str | None = None,
        node: str | None = None,
        last: int | str | None = None,
        max_drift_ms: int | None = None,
        reserve_ahead_ms: int | None = None,
        one_machine: bool | None = None,
        timeout_ms: int | None = None,
        clock: Callable[[], float] | None = None,
    ) -> Self:
        """Checks the options, and connects to nothing. None stands for an option's default.

        Args:
            store:
                Where reservations are kept: the path of a SQLite file, a server's URL, `memory:`,
                or a store of your own.
            name:
                Keeps this generator apart from others on the store. Give each ID column a name of
                its own. The default is `default`.
            node:
                The name in the text form of stamps, and in the store key. Give each clock its own.
                The default is a random one.
            last:
                A stamp to go on from.
            max_drift_ms:
                How far ahead of the clock a remote stamp may be. One that is further ahead fails
                with `drift_exceeded`, and changes nothing. The default is 60,000 ms.
            reserve_ahead_ms:
                How far ahead a clock in use reserves. It rides out a store outage of three quarters
                of this. With a given `node`, its stamps may be this far ahead after a restart. It
                is at most three quarters of `max_drift_ms`. The default is that or 45 seconds,
                whichever is less, and 0 for a store on the same device.
            one_machine:
                Vouches that all generators of the store run on this machine. A file store needs it
                on a platform that replicates containers, such as Kubernetes. So does a browser's
                store, for a Snowflake with no `worker`.
            timeout_ms:
                The longest that one call may wait. The default is 5,000 ms.
            clock:
                A function that returns Unix milliseconds, in place of the system's clock. It is
                called on every call.
        """
