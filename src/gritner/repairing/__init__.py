"""Noisy-channel repair: the error model, candidates and the lattice."""
