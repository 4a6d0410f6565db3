"""The run folder: its records and manifest, and resuming and reusing it."""
