"""Each command as a function. `markscheme` itself exports these.

Heavy modules are imported where they are used, so that a command loads only its own.
"""
