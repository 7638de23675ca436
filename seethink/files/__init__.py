"""Reading, writing, hashing and fetching files."""
