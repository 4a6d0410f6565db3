"""The submarine study."""
