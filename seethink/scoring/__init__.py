"""Reading what a reply answers, for every benchmark.

No reader is given the label, so none can be swayed by it. Every repeat in their patterns is bounded, anchored or
possessive, because replies can be long and degenerate.
"""
