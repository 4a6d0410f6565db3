"""Rows that cannot be taken as they are. A few are dropped, and more refuse their set."""

from collections import Counter

from curiogym.errors import InputError

FEW_SHARE = 0.02
FEW_ROWS, FEW_ROWS_SHARE = 3, 0.25  # so that a small set may have one too


class OddRowError(InputError):
    """A fault in one row. Rows with the same `cause` are counted together."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause


class OddRows:
    """How many rows each cause has cost, and where it first did."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def add(self, place: str, error: OddRowError) -> None:
        self._counts[error.cause] += 1
        self._first.setdefault(error.cause, f"{place}: {error}")

    def require_few(self, rows: int) -> None:
        """More than a few have a common cause, and the set would be biased without them."""
        odd = self._counts.total()
        if odd > max(FEW_SHARE * rows, min(FEW_ROWS, FEW_ROWS_SHARE * rows)):
            ((cause, count),) = self._counts.most_common(1)
            raise InputError(
                f"{self._first[cause]} (odd rows: {odd:,} of {rows:,}, too many to drop; "
                f"{count:,} with {cause})"
            )

    def notes(self) -> list[str]:
        return [
            f"Rows dropped for {cause}: {count:,} (first at {self._first[cause]})."
            for cause, count in self._counts.most_common()
        ]
