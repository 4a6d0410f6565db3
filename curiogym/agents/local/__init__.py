"""The machinery of `hf:`. Importing any module here imports torch."""
