"""Reading and writing files. Each format has one module, and `registry` lists them."""
