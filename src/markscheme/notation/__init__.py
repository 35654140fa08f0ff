"""Written answers reduced to forms that can be compared."""
