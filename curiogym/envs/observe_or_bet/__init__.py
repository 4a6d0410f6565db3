"""Will it pay to know, and use what it learns?"""
