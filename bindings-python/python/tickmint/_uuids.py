"""The standard library's UUID, which is imported on first use to keep the package quick to load."""


def load() -> tuple[type, object]:
    import uuid

    return uuid.UUID, uuid.SafeUUID.unknown
