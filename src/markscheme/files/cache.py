"""Where downloads and unpacked pictures are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """The folder that MARKSCHEME_CACHE names, or else the user's usual cache."""
    named = os.environ.get("MARKSCHEME_CACHE")
    return Path(named or user_cache_path("markscheme", appauthor=False))
