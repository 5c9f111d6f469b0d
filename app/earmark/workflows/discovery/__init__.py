"""Finding what recurs with no query, and cutting recordings at it."""
