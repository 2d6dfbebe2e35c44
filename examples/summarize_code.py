"""The bundled model: summarize a function, and see how likely it finds other summaries."""

import graphsum
from graphsum.io import from_code

code = """
def read_lines(path):
    with open(path) as file:
        return file.read().splitlines()
"""

model = graphsum.load()
print(model.summarize(code, "python"))

graph = from_code(code, "python")
texts = ["Read the lines of a file.", "Delete the lines of a file."]
for text, score in zip(texts, model.score([graph, graph], texts), strict=True):
    print(f"{score:6.1f}  {text}")
