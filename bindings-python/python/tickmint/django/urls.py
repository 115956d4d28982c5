"""Public IDs in URLs."""

from uuid import UUID

from .._native import PublicId

__all__ = ["public_id_converter"]


def public_id_converter(public: PublicId, *, uuid: bool = False) -> type:
    """A class for `register_converter`. Views get the ID, and `reverse` takes it.

    With `uuid`, the IDs are UUIDs. Text that is not one of `public`'s does not match the path.
    """

    class PublicIdConverter:
        regex = "[^/]+"

        def to_python(self, value: str) -> int | UUID:
            return public.decode_uuid(value) if uuid else public.decode(value)

        def to_url(self, value: int | str | UUID) -> str:
            return public.encode(UUID(value) if uuid and isinstance(value, str) else value)

    return PublicIdConverter
