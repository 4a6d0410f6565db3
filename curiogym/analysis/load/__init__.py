"""From run folders and people's files to trial tables."""
