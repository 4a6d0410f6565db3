"""Searching for shortcuts, by fitting simple policies to the text of a study's trials."""
