"""Finding entities among the words: the recognisers, and the steps that run them."""
