"""The only code that knows a benchmark."""
