"""Game rules and input parsing. Pure functions only: no I/O and no Discord imports."""
