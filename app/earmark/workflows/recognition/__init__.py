"""Learning sounds and speakers from examples, and naming them."""
