"""The look-ups of the admin's search, which find a number or a part of it as it was typed."""

from __future__ import annotations

import unicodedata
from typing import Any

from django.db.models import Value, lookups
from django.db.models.functions import Replace

#: What a template may print between letters and digits.
_SEPARATORS = "-_./"


def _bare(typed: str) -> str:
    """Drops blanks, punctuation and invisible marks, and makes all digits ASCII."""
    return "".join(
        str(unicodedata.decimal(character, character))
        for character in unicodedata.normalize("NFKC", typed)
        if unicodedata.category(character)[0] not in "CPZ"
    )


class _AsTyped:
    """Matches what Django's look-up does, and what it would with no punctuation on either side."""

    lhs: Any
    rhs: Any

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        plain = type(self).__bases__[1]
        conditions = [plain(self.lhs, self.rhs)]
        field = self.lhs.output_field
        if isinstance(self.rhs, str) and (number := field.recognize(self.rhs)):
            conditions.append(plain(self.lhs, number))
        # The admin looks for each word by itself, and a lone # or dash must not spoil the search.
        elif isinstance(self.rhs, str) and ((bare := _bare(self.rhs)) or self.rhs in ("#", "-")):
            column = self.lhs
            for separator in _SEPARATORS:
                column = Replace(column, Value(separator), Value(""), output_field=field)
            conditions.append(plain(column, bare))
        compiled = [compiler.compile(condition) for condition in conditions]
        sql = " OR ".join(text for text, _ in compiled)
        return f"({sql})", tuple(value for _, values in compiled for value in values)


class IContains(_AsTyped, lookups.IContains):
    pass


class IExact(_AsTyped, lookups.IExact):
    pass


class IStartsWith(_AsTyped, lookups.IStartsWith):
    pass
