"""Reasoners for FLIP that call no language model."""
