"""Does it run the right experiment?"""
