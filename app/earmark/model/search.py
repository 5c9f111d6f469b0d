"""What the window and the commands need to know of the search before they load it."""

from collections.abc import Container

from earmark.model.wording import first_free

# The confidence from which a match is a hit, and not a near miss.
THRESHOLD = 0.5
# And that from which it is at least a near miss.
NEAR_MISS = 0.02


def unused_name(taken: Container[str]) -> str:
    return first_free("Jingle {}", taken)
