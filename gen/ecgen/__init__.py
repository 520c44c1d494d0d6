"""Specialised, proved, constant-time elliptic-curve code. Everything but the command line is private."""

__version__ = "0.2.0"
