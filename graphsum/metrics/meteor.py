"""METEOR 1.5, by its authors' Java program, which the pycocoevalcap package carries."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from graphsum.errors import GraphsumError


def meteor_command() -> list[str]:
    """The command up to its two files, which must come first among METEOR's arguments."""
    package = find_spec("pycocoevalcap")
    java = shutil.which("java")
    if package is None or not package.submodule_search_locations or java is None:
        raise GraphsumError("METEOR needs Java and the `meteor` extra: pip install pycocoevalcap")
    jar = Path(next(iter(package.submodule_search_locations)), "meteor", "meteor-1.5.jar")
    return [java, "-Xmx2G", "-Duser.language=en", "-Dfile.encoding=UTF-8", "-jar", str(jar)]


def meteor(hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> tuple[float, list[float]]:
    """The corpus score and each sentence's, from 0 to 1."""
    count = max(map(len, references))
    # The program wants as many references on every line. It takes the best, so repeating one changes nothing.
    padded = [texts[min(index, len(texts) - 1)] for texts in references for index in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "hypotheses"), Path(folder, "references")]
        for file, texts in zip(files, (hypotheses, padded), strict=True):
            file.write_text("".join(" ".join(text.split()) + "\n" for text in texts), "utf-8")
        command = meteor_command()
        # By itself, METEOR looks for this at its own URL, in which a space is spelled %20.
        paraphrases = Path(command[-1]).parent / "data" / "paraphrase-en.gz"
        command += [*map(str, files), "-l", "en", "-norm", "-r", str(count), "-a", str(paraphrases)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    sentences = [float(value) for value in re.findall(r"(?m)^Segment \d+ score:\s+(\S+)", result.stdout)]
    final = re.search(r"(?m)^Final score:\s+(\S+)", result.stdout)
    if final is None or len(sentences) != len(hypotheses):
        raise GraphsumError(f"METEOR failed: {' '.join(result.stderr.split())[:300]}")
    return float(final[1]), sentences
