"""Many experiments from one command: expanding, previewing and launching them."""
