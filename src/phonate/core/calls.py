"""Gathering everything that is wrong with a call, and the arguments that would put it right."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from phonate.core.errors import UsageError

Option = tuple[str, str]  # an argument's name and its value

PLACEHOLDERS = SOME_COLUMN, SOME_LABEL, SOME_FOLDER, SOME_KIND = "COLUMN", "LABEL", "FOLDER", "KIND"
"""What stands in a suggested command where no value is likely."""


class IncompleteCall(UsageError):
    """A call that the arguments in `add` may put right, once those in `drop` are gone."""

    def __init__(
        self, *problems: str, add: Sequence[Option] = (), drop: Sequence[Option] = (), closing: str = ""
    ) -> None:
        lines = (
            ["Several things need settling.", *(f"- {one}" for one in problems)] if problems[1:] else problems
        )
        super().__init__("\n".join(filter(None, [*lines, closing])))
        self.problems = problems
        self.closing = closing
        self.add = tuple(add)
        self.drop = tuple(drop)


class Checklist:
    """Holds errors back, so that the user learns of them all in one run."""

    def __init__(self) -> None:
        self.errors: list[IncompleteCall] = []

    @contextmanager
    def item(self) -> Iterator[None]:
        """A check whose failure is noted, and does not keep the next from running."""
        try:
            yield
        except UsageError as error:
            self.errors.append(error if isinstance(error, IncompleteCall) else IncompleteCall(error.template))

    def note(self, message: str, add: Sequence[Option] = (), drop: Sequence[Option] = ()) -> None:
        self.errors.append(IncompleteCall(message, add=add, drop=drop))

    @property
    def added(self) -> list[Option]:
        return list(dict.fromkeys(option for error in self.errors for option in error.add))

    def require_clear(self, closing: str = "") -> None:
        if not self.errors:
            return
        raise IncompleteCall(
            *dict.fromkeys(problem for error in self.errors for problem in error.problems),
            add=self.added,
            drop=[option for error in self.errors for option in error.drop],
            closing=closing or self.errors[-1].closing,
        )
