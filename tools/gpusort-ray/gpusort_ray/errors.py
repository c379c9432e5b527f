"""The failures that a user is told of."""


class SortError(Exception):
    """Its text is one line, with the cause and the remedy."""


def printable(text: str) -> str:
    """Escapes what would break a line, or command a terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
