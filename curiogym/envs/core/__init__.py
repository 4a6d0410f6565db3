"""What all studies share: the protocol, the game, and its Gymnasium and PettingZoo adapters."""
