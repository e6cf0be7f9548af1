"""One thin public function for each command. Its signature is the command line's too.

Each imports its package when it is called, so that `import gritner` and `--help` stay instant.
"""
