"""Statistics over scored items."""
