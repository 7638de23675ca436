"""Answers that other tools recorded. An adapter for each format gives `Answer` rows, and `join` finds their items."""
