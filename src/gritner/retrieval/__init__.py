"""The three sentence retrievers, and the forms in which their hits become context."""
