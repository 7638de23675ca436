"""What the stages share: their context, the files between them, usage and grading."""
