"""Whether what was read from a reply is the key's answer."""
