"""Answers that other tools recorded: reading their files, and tying each answer to its item."""
