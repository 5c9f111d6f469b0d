"""Work on many recordings: in threads, in helper processes or on a cluster."""
