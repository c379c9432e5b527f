"""What a sort raises and warns of."""

# In the order of gpusort::ErrorCode, which starts at 1.
_CODES = (
    "invalid_argument",
    "bad_input",
    "io",
    "no_space",
    "out_of_memory",
    "gpu",
    "corruption",
    "internal",
    "cancelled",
    "wrong_order",
)


class Error(Exception):
    """A sort has failed. `code` is its kind, such as "bad_input" or "no_space"."""

    def __init__(self, message: str, number: int) -> None:
        super().__init__(message, number)
        self.code = _CODES[number - 1]

    def __str__(self) -> str:
        return str(self.args[0])


class Note(UserWarning):
    """Something that a user should see, such as a guess that was made about the input."""
