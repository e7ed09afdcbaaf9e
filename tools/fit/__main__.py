"""Runs recipes, and writes what they return into the source files beside them."""

import argparse
import runpy
import subprocess
import sys
from pathlib import Path

from .source import write_constants


def run_recipe(recipe: Path) -> None:
    source = recipe.with_name(recipe.name.removesuffix("_fit.py") + ".c")
    if not source.exists() and source.with_suffix(".h").exists():
        source = source.with_suffix(".h")
    print(f"{source}:", flush=True)
    # A recipe may build on those of its neighbours, of the blocks above and of other families.
    above = recipe.parent.parent
    sys.path[:0] = map(str, [recipe.parent, above, *sorted(above.glob("*/"))])
    write_constants(source, runpy.run_path(str(recipe))["constants"]())
    subprocess.run(["clang-format", "-i", source], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="fit", description=__doc__)
    parser.add_argument("recipes", nargs="+", type=Path, metavar="NAME_fit.py")
    for recipe in parser.parse_args().recipes:
        try:
            run_recipe(recipe)
        except (OSError, ValueError) as error:
            sys.exit(f"fit: {recipe}: {error}")


main()
