"""The stages, shared by DVC and `seethink run`."""
