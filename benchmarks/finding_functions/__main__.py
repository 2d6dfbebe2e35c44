"""Count the functions in real packages of all 11 languages. Needs Debian 12, npm and Universal Ctags."""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from tabulate import tabulate

from benchmarks.finding_functions.other_parsers import Tag, by_ast, by_ctags, by_typescript
from benchmarks.finding_functions.packages import PACKAGES, TYPESCRIPT
from benchmarks.measuring import save
from bundling.fetching import folders_of
from bundling.sources import Source as Package
from graphsum import InputError
from graphsum.source.functions import Function, Source
from graphsum.source.languages import language_of
from graphsum.source.walking import SourceWalk

COLUMNS = ("files", "found", "flagged", "other parser", "missed", "more, nested", "more, other")


def other_tags(paths: Sequence[Path], language: str, downloads: Path) -> Iterable[Tag]:
    if language == "python":
        return by_ast(paths)
    if language in ("javascript", "typescript"):
        return by_typescript(paths, folders_of(TYPESCRIPT, downloads)[0])
    return by_ctags(paths, language)


def is_same(function: Function, tag: Tag) -> bool:
    names = (re.sub(r"\s|^~|^#|^r#|.*\.(?=\w+$)", "", name) for name in (function.name, tag.name))
    is_operator = function.name.startswith("operator") and tag.name.startswith("operator")
    return function.line <= tag.line <= function.end_line and (is_operator or len(set(names)) == 1)


def compare(path: Path, functions: list[Function], tags: list[Tag]) -> list[tuple[str, str]]:
    """Each function that is flagged, or that only one side has, as its column and its place."""
    remarks = [("flagged", f"{path}:{each.line}: {each.name}") for each in functions if each.syntax_error]
    unmatched = list(functions)
    for tag in sorted(tags):
        match = next((function for function in unmatched if is_same(function, tag)), None)
        if match is None:
            remarks.append(("missed", f"{path}:{tag.line}: {tag.name}"))
        else:
            unmatched = [function for function in unmatched if function is not match]
    for function in unmatched:
        is_nested = any(outer.line < function.line <= outer.end_line for outer in functions)
        remarks.append(("more, nested" if is_nested else "more, other", f"{path}:{function.line}: {function.name}"))
    return remarks


def measure(package: Package, downloads: Path, differences: list[str]) -> dict[str, Counter[str]]:
    """The counts of a package's files, and apart those of its headers."""
    walk = SourceWalk(folders_of(package, downloads), package.exclude, package.language)
    found = {}
    for path, _ in walk.files:
        try:
            found[path] = Source.read(path, None if language_of(path) else package.language).functions()
        except InputError as error:
            differences.append(f"unreadable\t{error}")
    tags = defaultdict(list)
    for tag in other_tags(list(found), package.language, downloads):
        tags[tag.path].append(tag)

    counts: dict[str, Counter[str]] = {"all": Counter(), "headers": Counter()}
    for path, functions in found.items():
        remarks = compare(path, functions, tags[str(path)])
        differences += [f"{package.language}\t{column}\t{place}" for column, place in remarks]
        own = Counter(column for column, _ in remarks)
        own.update({"files": 1, "found": len(functions), "other parser": len(tags[str(path)])})
        counts["all"] += own
        if path.suffix.startswith(".h"):
            counts["headers"] += own
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="gets the packages, and differences.tsv")
    parser.add_argument("--language", nargs="*", help="only these, and then no result is kept")
    options = parser.parse_args()

    differences: list[str] = []
    packages: dict[str, Counter[str]] = {}
    languages: dict[str, Counter[str]] = defaultdict(Counter)
    for package in PACKAGES:
        if not options.language or package.language in options.language:
            counts = measure(package, options.work, differences)
            packages[package.name] = counts["all"]
            languages[package.language] += counts["all"]
            if counts["headers"]:
                languages[f"{package.language} headers"] += counts["headers"]
    (options.work / "differences.tsv").write_text("".join(f"{line}\n" for line in differences), "utf-8")

    results = {
        title: {name: {column: counts[column] for column in COLUMNS} for name, counts in rows.items()}
        for title, rows in (("package", packages), ("language", languages))
    }
    if not options.language:
        save("finding_functions", results)
    for title, rows in results.items():
        print(tabulate([[name, *row.values()] for name, row in rows.items()], [title, *COLUMNS], "pipe"), end="\n\n")


if __name__ == "__main__":
    main()
