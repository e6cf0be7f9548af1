"""Token classifiers: finding, running and decoding them."""
