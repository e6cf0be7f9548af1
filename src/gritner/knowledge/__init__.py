"""Building, storing and opening sentences, words and n-grams."""
