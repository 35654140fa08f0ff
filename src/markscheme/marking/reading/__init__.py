"""What a reply says. Nothing here sees the key."""
