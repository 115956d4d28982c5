from collections.abc import Callable, Coroutine, Sequence
from datetime import datetime as _datetime
from os import PathLike
from typing import (
    Any,
    Literal,
    Protocol,
    Self,
    SupportsIndex,
    TypeAlias,
    TypedDict,
    Unpack,
    final,
    type_check_only,
)
from zoneinfo import ZoneInfo

from typing_extensions import Buffer, disjoint_base

__all__ = [
    "BuiltInStore",
    "CheckDigit",
    "Generator",
    "Health",
    "Hlc",
    "IdGenerator",
    "Layout",
    "MemoryStore",
    "OrderFormat",
    "OrderNumber",
    "OrderNumbers",
    "Parts",
    "Segments",
    "Snowflake",
    "Stamp",
    "__version__",
    "command",
    "contract",
    "damm",
    "decode_id",
    "encode_id",
    "is_valid_order_number",
    "luhn",
    "luhn_shifted",
    "metrics_text",
    "parse_order_number",
]

__version__: str

_Form: TypeAlias = Literal["decimal", "base36", "base62", "base32"]
_Clock: TypeAlias = Callable[[], float]

@type_check_only
class _Store(Protocol):
    def reserve(self, key: str, floor: int, count: int, limit: int, /) -> int: ...

@type_check_only
class _Options(TypedDict, total=False):
    name: str | None
    store: str | PathLike[str] | _Store | None
    timeout_ms: int | None

@type_check_only
class _SnowflakeOptions(_Options, total=False):
    worker: int | range | Callable[[], int] | None
    exclusive: bool | None
    clock: _Clock | None
    layout: Layout | str | None
    fields: dict[str, int] | None
    lanes: int | None
    above: int | None
    max_lead_ms: int | None
    hold_ms: int | None
    wait_ms: int | None
    spare_ms: int | None
    reserve_ahead_ms: int | None

@type_check_only
class _SegmentsOptions(_Options, total=False):
    start: int | None
    end: int | None
    step: int | None
    fallback: str | PathLike[str] | None
    fallback_size: int | None
    reserve_ahead_ms: int | None

@type_check_only
class _OrderNumbersOptions(_Options, total=False):
    format: OrderFormat | str | None
    zone: str | ZoneInfo | None
    new_since_ms: int | None
    former_length: int | None
    clock: _Clock | None

@type_check_only
class _HlcOptions(_Options, total=False):
    node: str | None
    last: int | str | None
    max_drift_ms: int | None
    clock: _Clock | None

@disjoint_base
class Generator:
    def warm(self) -> None: ...
    def warm_async(self) -> Coroutine[Any, Any, None]: ...
    def drop_reserved(self) -> None: ...
    def close(self) -> None: ...
    def stats(self) -> dict[str, int]: ...
    def metrics(self) -> dict[str, float]: ...
    def health(self) -> Health: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *_exception: object) -> None: ...

@final
class Health:
    @property
    def status(self) -> Literal["ok", "degraded", "down"]: ...
    @property
    def reasons(self) -> list[str]: ...
    @property
    def mode(self) -> Literal["store", "worker", "exclusive", "local"]: ...
    @property
    def workers(self) -> list[int]: ...
    @property
    def runway_ms(self) -> int | None: ...

class IdGenerator(Generator):
    def next_id(self) -> int: ...
    def next_ids(self, count: SupportsIndex) -> list[int]: ...
    def next_array(self, count: SupportsIndex) -> memoryview: ...
    def next_id_async(self) -> Coroutine[Any, Any, int]: ...
    def next_ids_async(self, count: SupportsIndex) -> Coroutine[Any, Any, list[int]]: ...
    def next_array_async(self, count: SupportsIndex) -> Coroutine[Any, Any, memoryview]: ...

@final
class Snowflake(IdGenerator):
    def __new__(cls, **options: Unpack[_SnowflakeOptions]) -> Self: ...
    @property
    def layout(self) -> Layout: ...

@final
class Segments(IdGenerator):
    def __new__(cls, **options: Unpack[_SegmentsOptions]) -> Self: ...

@final
class OrderNumbers(Generator):
    def __new__(cls, **options: Unpack[_OrderNumbersOptions]) -> Self: ...
    def next_number(self, **fields: SupportsIndex) -> str: ...
    def next_numbers(self, count: SupportsIndex, /, **fields: SupportsIndex) -> list[str]: ...
    def next_number_async(self, **fields: SupportsIndex) -> Coroutine[Any, Any, str]: ...
    def next_numbers_async(
        self, count: SupportsIndex, /, **fields: SupportsIndex
    ) -> Coroutine[Any, Any, list[str]]: ...
    @property
    def format(self) -> OrderFormat: ...

@final
class Hlc(Generator):
    def __new__(cls, **options: Unpack[_HlcOptions]) -> Self: ...
    def now(self) -> int: ...
    def now_text(self) -> str: ...
    def update(self, stamp: SupportsIndex | str) -> int: ...
    def now_async(self) -> Coroutine[Any, Any, int]: ...
    def now_text_async(self) -> Coroutine[Any, Any, str]: ...
    def update_async(self, stamp: SupportsIndex | str) -> Coroutine[Any, Any, int]: ...

@final
class Layout:
    def __new__(
        cls,
        fields: str,
        *,
        epoch_ms: int | None = None,
        tick_ms: int | None = None,
        worker_fields: Sequence[str] | None = None,
    ) -> Self: ...
    @staticmethod
    def preset(name: str) -> Layout: ...
    @staticmethod
    def preset_names() -> list[str]: ...
    @property
    def epoch_ms(self) -> int: ...
    @property
    def tick_ms(self) -> int: ...
    @property
    def end_ms(self) -> int: ...
    @property
    def workers(self) -> int: ...
    @property
    def ids_per_tick(self) -> int: ...
    def decode(self, id: SupportsIndex | str) -> Parts: ...
    def id_range(self, start: _datetime | int, end: _datetime | int) -> tuple[int, int]: ...
    def unix_ms_array(self, ids: Buffer) -> memoryview: ...

@final
class Parts:
    @property
    def id(self) -> int: ...
    @property
    def unix_ms(self) -> int: ...
    @property
    def datetime(self) -> _datetime: ...
    @property
    def worker(self) -> int: ...
    @property
    def sequence(self) -> int: ...
    @property
    def fields(self) -> dict[str, int]: ...

@final
class OrderFormat:
    def __new__(cls, template: str | None = None) -> Self: ...
    @property
    def template(self) -> str: ...
    def parse(self, text: str) -> OrderNumber: ...
    def is_valid(self, text: str) -> bool: ...

@final
class OrderNumber:
    @property
    def text(self) -> str: ...
    @property
    def serial(self) -> int: ...
    @property
    def fields(self) -> dict[str, int]: ...
    @property
    def period(self) -> _datetime | None: ...

@final
class CheckDigit:
    def check_digit(self, body: str, /) -> str: ...
    def is_valid(self, text: str, /) -> bool: ...

@final
class Stamp:
    def __new__(cls, stamp: SupportsIndex | str) -> Self: ...
    @property
    def value(self) -> int: ...
    @property
    def unix_ms(self) -> int: ...
    @property
    def counter(self) -> int: ...
    @property
    def node(self) -> str | None: ...

@disjoint_base
class MemoryStore:
    def __new__(cls, *_args: object, **_keywords: object) -> Self: ...
    def reserve(self, key: str, floor: int, count: int, limit: int) -> int: ...

@final
class BuiltInStore:
    def __new__(cls, location: str) -> Self: ...
    def reserve(self, key: str, floor: int, count: int, limit: int) -> int: ...

luhn: CheckDigit
luhn_shifted: CheckDigit
damm: CheckDigit

def parse_order_number(text: str) -> OrderNumber: ...
def is_valid_order_number(text: str) -> bool: ...
def encode_id(id: SupportsIndex | str, form: _Form, *, fixed_width: bool = False) -> str: ...
def decode_id(text: str, form: _Form) -> int: ...
def metrics_text(*generators: Generator) -> str: ...
def command(arguments: Sequence[str]) -> int: ...
def contract(run: str) -> list[tuple[tuple[str, int, int, int], int, str]]: ...
