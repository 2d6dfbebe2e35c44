"""A trained model that writes text: raw input in, text out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np
import torch

from graphsum.errors import InputError
from graphsum.formats.reading import graph_from, read_records
from graphsum.graph.graph import Graph
from graphsum.inference.hypothesis import Hypothesis
from graphsum.inference.retrieval.retrieving import RetrievingModel
from graphsum.inference.search import mean_probability, search
from graphsum.inference.search_options import SearchOptions
from graphsum.inference.summarizing import parse_sources, summary_record
from graphsum.models.quantizing import in_int8
from graphsum.notices import warn_of_graphs, warn_of_lost_characters
from graphsum.ops.cpu.threads import run_all
from graphsum.source.source_files import parse_files
from graphsum.transforms.conversion import Graphs


class Model(RetrievingModel):
    """A generator with its vocabulary and preprocessing, or an ensemble of several. `graphsum.load` gives one."""

    def generate(self, graphs: Graphs, n_best: int | None = None, **decoding: Any) -> list[Any]:
        """Write a text for each graph, by beam search or by sampling.

        A `GraphsumWarning` tells of code that was cut, of a text that was cut, and of unseen edge labels.

        Args:
            graphs: One `Data`, a `Batch`, or several `Data`, preprocessed or not.
            n_best: Give this many texts for each graph. Those of a beam differ; samples are independent.
            **decoding: Keys of a config's `decoding` section, which override the model's own. Or `sample=True`, to
                draw each piece at random, with `temperature`, `top_p` and `seed`. With a seed, a graph always gets
                the same text, and torch's random state is not used.

        Returns:
            A text for each graph, in order. With `n_best`, a list of `Hypothesis` for each, best first.

        Examples:
            >>> import graphsum
            >>> from graphsum.io import from_code
            >>> model = graphsum.load()
            >>> graphs = [from_code("def is_empty(self): return len(self.items) == 0", "python")]
            >>> (samples,) = model.generate(graphs, n_best=3, sample=True, temperature=0.8, top_p=0.9, seed=1)
            >>> len(samples)
            3
        """
        return self._generate(self.to_graphs(graphs), n_best, decoding)

    @torch.inference_mode()
    def score(self, graphs: Graphs, texts: str | Iterable[str], neighbours: int | None = None) -> list[float]:
        """The log-probability of each whole text, with its end mark, given its graph.

        Args:
            graphs: One `Data`, a `Batch`, or several `Data`, preprocessed or not.
            texts: One for each graph.
            neighbours: In place of the model's own `decoding.neighbours`.

        Examples:
            >>> import graphsum
            >>> from graphsum.io import from_code
            >>> graph = from_code("def is_empty(self): return len(self.items) == 0", "python")
            >>> fitting, other = graphsum.load().score([graph, graph], ["Check if it is empty.", "Parse a red fox."])
            >>> fitting > other
            True
        """
        converted = self.to_graphs(graphs)
        texts = [texts] if isinstance(texts, str) else list(texts)
        if len(texts) != len(converted):
            raise InputError(f"score needs one text for each graph, and got {len(texts):,} for {len(converted):,}")
        for number, text in enumerate(texts):
            if not isinstance(text, str):
                raise InputError(f"text {number} is a {type(text).__name__}, not a string")
        targets = [self.vocabulary.encode_target(text) for text in texts]
        scores = [0.0] * len(targets)
        scorers = self._with_neighbours(self.members, self.decoding.changed(neighbours=neighbours).neighbours)
        for rows, batches in self._batches(self._prepare(converted), targets):
            each = [-scorer.loss(batch).nll for scorer, batch in zip(scorers, batches, strict=True)]
            by_text = mean_probability(each).cpu().split([len(targets[row]) for row in rows])
            for row, pieces in zip(rows, by_text, strict=True):
                scores[row] = float(pieces.sum())
        return scores

    @overload
    def summarize(
        self, source: str, language: str, on_error: Literal["raise", "keep"] = ..., **decoding: Any
    ) -> str: ...
    @overload
    def summarize(
        self, source: list[str], language: str, on_error: Literal["raise", "keep"] = ..., **decoding: Any
    ) -> list[str]: ...
    def summarize(
        self, source: str | list[str], language: str, on_error: Literal["raise", "keep"] = "raise", **decoding: Any
    ) -> str | list[str]:
        """Summarize a function's source code. A list of sources gives a list of summaries.

        Args:
            source: The code of one function, or a list of such.
            language: Its programming language, such as `"python"`.
            on_error: With `"keep"`, code with a syntax error is read as far as it parses.
            **decoding: As for `generate`.
        """
        graphs = parse_sources(source, language, on_error, self.preprocessing.all_tokens)
        texts = self._generate(graphs, None, decoding)
        return texts[0] if isinstance(source, str) else texts

    def summarize_files(
        self,
        paths: Iterable[str | Path],
        language: str | None = None,
        undocumented: bool = False,
        on_unreadable: Callable[[InputError], object] | None = None,
        skipped: Counter[str] | None = None,
        workers: int | None = 1,
        **decoding: Any,
    ) -> Iterator[dict[str, Any]]:
        """Summarize each function in some files, in order, with the fields of `graphsum summarize --json`.

        Args:
            paths: Source files.
            language: The files' language. By default it follows from each one's name.
            undocumented: Leave out functions that have a doc comment.
            on_unreadable: Gets the error of a file that cannot be read, which is otherwise raised.
            skipped: Counts the functions that are left out.
            workers: How many processes parse. None means one for each core.
            **decoding: As for `generate`.
        """

        def functions() -> Iterator[Graph]:
            for file in parse_files(list(map(Path, paths)), self.preprocessing, language, undocumented, workers):
                if file.error:
                    if on_unreadable is None:
                        raise file.error
                    on_unreadable(file.error)
                if skipped is not None:
                    skipped.update(file.left_out)
                self.check(file.functions)
                yield from file.functions

        return (summary_record(graph, beam[0]) for graph, beam in self.search_in_parts(functions(), **decoding))

    def generate_file(
        self, path: str | Path, n_best: int = 1, language: str | None = None, **decoding: Any
    ) -> Iterator[tuple[Graph, list[Hypothesis]]]:
        """Each record of a file or folder as the model read it, with its best texts. A bad record is refused first."""
        SearchOptions.of(self.decoding, n_best, decoding)  # bad options are refused before the file is read
        graphs = [
            self.preprocessing.apply(graph_from(file, record, self.preprocessing.all_tokens))
            for file, record in read_records(Path(path), language, needs_references=False)
        ]
        self.check(graphs)
        return self.search_in_parts(graphs, n_best, **decoding)

    def search_in_parts(
        self, graphs: Iterable[Graph], n_best: int = 1, **decoding: Any
    ) -> Iterator[tuple[Graph, list[Hypothesis]]]:
        """Each preprocessed and checked graph with its best texts, in order. Only some are in memory at a time."""
        for window in self._windows(graphs):
            yield from zip(map(self.as_read, window), self.search(window, n_best, **decoding), strict=True)

    def search(self, graphs: Sequence[Graph], n_best: int = 1, **decoding: Any) -> list[list[Hypothesis]]:
        """The best texts of each graph, for graphs that are already preprocessed and checked."""
        options = SearchOptions.of(self.decoding, n_best, decoding)
        warn_of_lost_characters(self.vocabulary.lost_characters(graphs))
        members = [in_int8(network) for network in self.members] if options.int8 else self.members
        writers = self._with_neighbours(members, options.neighbours)
        results: list[list[Hypothesis]] = [[] for _ in graphs]

        def search_group(group: np.ndarray) -> None:
            for rows, batches in self._batches_of(group, graphs):
                for row, beam in zip(rows, search(writers, batches, self.vocabulary, options), strict=True):
                    results[row] = beam[:n_best]

        groups = self._groups(graphs)
        draws_in_order = options.sample and options.seed is None  # from torch's random numbers
        if not draws_in_order and self._may_run_side_by_side(groups, graphs):
            run_all([partial(search_group, group) for group in reversed(groups)])
        else:
            for group in groups:
                search_group(group)
        return results

    def _generate(self, graphs: Sequence[Graph], n_best: int | None, decoding: dict[str, Any]) -> list[Any]:
        results = self.search(self._prepare(graphs), 1 if n_best is None else n_best, **decoding)
        warn_of_graphs([beam[0].cut for beam in results], "the text was cut at decoding.max_length")
        return results if n_best else [beam[0].text for beam in results]
