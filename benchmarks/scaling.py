"""What ten times the input costs, from a file to the encoder's input, in a process whose memory is capped."""

import json
import resource
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.measuring import peak_megabytes, process_megabytes, save, seconds
from graphsum.datasets import Preprocessing
from graphsum.formats.reading import read_records
from graphsum.source.code_graphs import function_graph
from graphsum.source.functions import Source
from graphsum.source.languages import language_of

EXTRA_MEGABYTES = 1024  # beyond what the imports took


def conllu(words: int) -> str:
    return "".join(f"{word}\tw\t_\t_\t_\t_\t{word - 1}\tdep\t_\t_\n" for word in range(1, words + 1)) + "\n"


def webnlg(entries: int) -> str:
    return "<a>" + "<entry><mtriple>Oslo | in | Norway</mtriple><lex>Oslo.</lex></entry>" * entries + "</a>"


# A file's name, its usual size, and its text for a size.
CASES: dict[str, tuple[int, Callable[[int], str]]] = {
    "many functions.py": (300, lambda n: "def f(a):\n    'Doc.'\n    return a + 1\n\n" * n),
    "many methods.java": (300, lambda n: "class A {\n" + "/** Doc. */\nint f(int a) { return a + 1; }\n" * n + "}"),
    "many broken functions.c": (100, lambda n: "int f(int a) {\n    return a > = 1;\n}\n" * n),
    "long function.go": (1000, lambda n: "package a\nfunc f() {\n" + "a = g(b, 1)\n" * n + "}"),
    "long comment.rs": (1000, lambda n: "/// Some words.\n" * n + "fn f() { g() }"),
    "deep sum.js": (4000, lambda n: "function f(a) { return " + "a + " * n + "a; }"),
    "chain of callbacks.js": (50, lambda n: "x = a" + ".then(function g() {})" * n),
    "many records.jsonl": (
        300,
        lambda n: (json.dumps({"code": "def f(a): return a", "language": "python"}) + "\n") * n,
    ),
    "many graphs.amr": (300, lambda n: "# ::snt Go.\n(g / go-02 :ARG0 (y / you))\n\n" * n),
    "wide graph.amr": (1000, lambda n: "(a / and " + "".join(f":op{i} (t{i} / thing)\n" for i in range(n)) + ")"),
    "long sentence.conllu": (5000, conllu),
    "many entries.xml": (1000, webnlg),
}


def read(path: Path) -> None:
    if language_of(path):
        graphs = (function_graph(function, all_tokens=False) for function in Source.read(path).functions())
    else:
        graphs = (record.graph() for _, record in read_records(path))
    for graph in graphs:
        Preprocessing().apply(graph)


def main() -> None:
    cap = int((process_megabytes("VmData") + EXTRA_MEGABYTES) * 2**20)
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    results = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, (size, text) in CASES.items():
            path = Path(folder, name)
            costs = []
            for factor in (1, 10):
                path.write_text(text(size * factor))
                work = partial(read, path)
                costs.append((min(seconds(work) for _ in range(3 if factor == 1 else 2)), peak_megabytes(work)))
            (small, small_memory), (large, large_memory) = costs
            results[name] = {
                "size": size,
                "seconds": [small, large],
                "ratio": large / small,
                "MB": [small_memory, large_memory],
            }
    save("scaling", results)


if __name__ == "__main__":
    main()
