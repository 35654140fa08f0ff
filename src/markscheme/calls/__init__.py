"""Making model calls: reuse, retries, pacing and money."""
