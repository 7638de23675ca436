"""Marking replies, for every benchmark: extractors find the answer, and metrics compare it with the references.

An extractor is never given the reference, so it cannot be swayed by it. Every repeat in the patterns of this package is
bounded, anchored or possessive, because replies can be long and degenerate.
"""

# Raise this with any change that can move a score. Runs of an older version are then marked again when they are opened.
RULES_VERSION = 3
