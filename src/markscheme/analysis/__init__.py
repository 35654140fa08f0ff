"""From stored marks to findings."""
