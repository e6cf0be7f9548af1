"""Running a tagger at scale: worker processes, Ray, the HTTP server and the spaCy component."""
