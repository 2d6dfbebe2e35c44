"""How large an input may be. Each is far above real use, and docs/data.md lists them."""

MAX_SOURCE_BYTES = 16 * 2**20  # of one file or string of code
MAX_WHOLE_BYTES = 512 * 2**20  # of what is read at once: a line, indented JSON, an XML file, a pipe
MAX_NESTING = 200  # of functions in functions, and of an AMR's brackets
MAX_GRAPH_NODES = 100_000  # of a graph that is not a syntax tree
