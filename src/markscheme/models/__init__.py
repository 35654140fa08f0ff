"""One small adapter for each provider."""
