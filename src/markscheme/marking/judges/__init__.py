"""What a model judge is asked, and how its replies become marks."""
