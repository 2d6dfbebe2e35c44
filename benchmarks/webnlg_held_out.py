"""Write a copy of WebNLG 2017 that judges generalization without the test set, for `data.root`.

Three of the ten training categories are held out. Their validation entries are its `dev`, and their training entries
its `test`.
"""

import argparse
import shutil
from pathlib import Path

HELD_OUT = ("Building", "ComicsCharacter", "Food")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="WebNLG 2017, with the folders train and dev")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    sides = {"train": ("train", False), "dev": ("dev", True), "test": ("train", True)}
    for side, (source, is_held_out) in sides.items():
        (arguments.output / side).mkdir(parents=True)
        for path in (arguments.data / source).rglob("*.xml"):
            if any(f"_{category}_" in path.name for category in HELD_OUT) == is_held_out:
                shutil.copyfile(path, arguments.output / side / path.name)


if __name__ == "__main__":
    main()
