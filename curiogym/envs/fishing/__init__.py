"""Why does it want to know: for good news, for uncertainty, or for usefulness?"""
