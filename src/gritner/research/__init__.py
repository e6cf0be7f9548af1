"""The papers' methods and experiments. They plug into the core, which never imports them."""
