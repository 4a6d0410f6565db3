"""Does it ask just when asking is worth it?"""
