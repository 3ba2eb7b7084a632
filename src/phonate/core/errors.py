"""Every error that phonate raises on purpose. Each message names the cause and the remedy."""

from phonate.core.arguments import in_python, worded


class PhonateError(Exception):
    """The root of all errors that a user can put right. Its message says how.

    Examples
    --------
    >>> try:
    ...     phonate.load_model("aaah.wav")
    ... except phonate.PhonateError as error:
    ...     print(type(error).__name__)
    ModelError
    """

    def __init__(self, template: str) -> None:
        super().__init__(worded(template, in_python))
        self.template = template
        """The message with its arguments still marked, for another interface to word or another error to quote."""


class UsageError(PhonateError, ValueError):
    """An argument, a table or a cohort that cannot be used. It is also a `ValueError`.

    Examples
    --------
    >>> try:
    ...     phonate.simulate("nobody", people=0)
    ... except phonate.UsageError as error:
    ...     print(error)
    `people` must be from 1 to 100,000, not 0.
    """


class ModelError(PhonateError):
    """A model file that is damaged, is no model, or comes from a newer phonate.

    Examples
    --------
    >>> issubclass(phonate.ModelError, phonate.PhonateError)
    True
    """


class AudioError(PhonateError):
    """A recording that cannot be used.

    Attributes
    ----------
    reason : str
        A stable code, such as "no-voice".
    message : str
        What is wrong, and what to do.

    Examples
    --------
    >>> try:
    ...     phonate.load_audio("lost.wav")
    ... except phonate.AudioError as error:
    ...     print(error.reason)
    missing
    """

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.args = (reason, message)  # so that it can be pickled
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message
