"""Every error that phonate raises on purpose. Each message names the cause and the remedy."""

from phonate.core.arguments import in_python, worded


class PhonateError(Exception):
    """The root of all errors that a user can put right."""

    def __init__(self, template: str) -> None:
        super().__init__(worded(template, in_python))
        self.template = template
        """The message with its arguments still marked, for another interface to word or another error to quote."""


class UsageError(PhonateError, ValueError):
    """An argument, a table or a cohort that cannot be used."""


class ModelError(PhonateError):
    """A model file that is damaged, foreign or too new."""


class AudioError(PhonateError):
    """A recording that cannot be used. `reason` is a stable code such as ``no-voice``."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.args = (reason, message)  # so that it can be pickled
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message
