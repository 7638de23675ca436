"""From params.yaml, conf/ and overrides to one checked experiment."""
