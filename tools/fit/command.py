"""cradle-fit: runs recipes, and writes what they return into the source files beside them."""

import argparse
import runpy
import sys
from pathlib import Path

from .intervals import NoFit
from .source import write_constants

SUFFIX = "_fit.py"
DESCRIPTION = """\
Fits a kernel's constants. The recipe NAME_fit.py defines constants(),
which returns numbers, or lists of them, by name. Each replaces the
value of that `static const` in NAME.c, or else in NAME.h.

The exit status is 1 if no constants fit, and 2 for bad input."""


def source_of(recipe: Path) -> Path:
    if not recipe.name.endswith(SUFFIX):
        raise ValueError(f"a recipe is named NAME{SUFFIX}")
    if not recipe.is_file():
        raise ValueError("no such file")
    sources = [recipe.with_name(recipe.name.removesuffix(SUFFIX) + end) for end in (".c", ".h")]
    for source in sources:
        if source.exists():
            return source
    raise ValueError(f"there is no {sources[0]} to take its constants")


def run_recipe(recipe: Path) -> None:
    source = source_of(recipe)
    print(f"{source}:", flush=True)
    sys.path.append(str(recipe.parent))  # it may build on its neighbours
    names = runpy.run_path(str(recipe))
    constants = names["constants"]() if "constants" in names else None
    if not isinstance(constants, dict):
        raise ValueError("it must define constants(), which returns a dict")
    write_constants(source, constants)


def main() -> int:
    parser = argparse.ArgumentParser(prog="cradle-fit", description=DESCRIPTION,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recipes", nargs="+", type=Path, metavar=f"NAME{SUFFIX}")
    for recipe in parser.parse_args().recipes:
        try:
            run_recipe(recipe)
        except (OSError, ValueError) as error:
            print(f"cradle-fit: {recipe}: {error}", file=sys.stderr)
            return 1 if isinstance(error, NoFit) else 2
    return 0
