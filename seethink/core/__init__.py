"""What every other package shares: errors, items, messages, the schema, limits and the workspace."""
