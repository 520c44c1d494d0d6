"""Lowers SHA-2's compression functions. `rounds.py` has their structure, and a target subclasses `HashWords`."""
