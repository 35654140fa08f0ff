"""The codes with which a command fails."""

BAD_INPUT = 2
"""Something that the user gave has to be changed."""
UNFINISHED = 3
"""The work failed or stopped part of the way. The same command resumes it."""
WORSE = 4
"""A run is clearly worse than the baseline."""
