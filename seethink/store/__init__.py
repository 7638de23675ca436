"""What outlives a run: model replies, pictures and unpacked archives."""
