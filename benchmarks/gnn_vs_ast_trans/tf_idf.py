"""TF-IDF and a linear classifier, on the tokens and the split that a run has. It needs the extra `benchmarks`."""

import time
from typing import Any

from graphsum.datasets.config import Split
from graphsum.experiments.finished_run import FinishedRun

_PENALTIES = (1.0, 10.0)  # C, which validation data chooses
_LONGEST_GRAM = 4


def tf_idf(run: FinishedRun) -> dict[str, Any]:
    """A linear SVM over n-grams of each tree's nodes in pre-order."""
    from sklearn.feature_extraction.text import TfidfVectorizer  # only POJ-104 needs them
    from sklearn.svm import LinearSVC

    def read(split: Split) -> tuple[list[list[str]], list[str]]:
        examples = [(graph.node_token, run.config.task.target(graph)) for graph in run.dataset(split).graphs()]
        labelled = [(tokens, str(label)) for tokens, label in examples if label is not None]
        return [tokens for tokens, _ in labelled], [label for _, label in labelled]

    (train, train_labels), (valid, valid_labels), (test, test_labels) = map(read, ("train", "valid", "test"))
    started = time.perf_counter()
    vectorizer = TfidfVectorizer(
        tokenizer=list, token_pattern=None, lowercase=False, ngram_range=(1, _LONGEST_GRAM), min_df=2, sublinear_tf=True
    )
    features = vectorizer.fit_transform(train)
    models = [LinearSVC(C=penalty, tol=0.01, random_state=0).fit(features, train_labels) for penalty in _PENALTIES]
    minutes = (time.perf_counter() - started) / 60
    valid_features = vectorizer.transform(valid)
    best = max(models, key=lambda model: model.score(valid_features, valid_labels))
    return {
        "test": {"accuracy": [100 * best.score(vectorizer.transform(test), test_labels)]},
        "validation": [100 * best.score(valid_features, valid_labels)],
        "parameters": best.coef_.size,
        "C": best.C,
        "minutes for each C": minutes / len(_PENALTIES),
    }
