"""Builds the Python module, from this repository or from an installation's copy of this file.

The wheel carries libcradle and its firmware, which cradle/lib links to.
"""

import ctypes
import subprocess
import sys
import tempfile
from pathlib import Path

from setuptools import Distribution, setup

HERE = Path(__file__).resolve().parent
IN_REPOSITORY = (HERE / "Makefile").exists()
MODULE = "host/python/cradle" if IN_REPOSITORY else "cradle"


class BinaryDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True


if IN_REPOSITORY and subprocess.run(["make", "-C", HERE, "B=build", "DOTS=1"]).returncode:
    sys.exit("Cradle did not build. In a clone, `make setup all` installs the packages it needs.")
library = ctypes.CDLL(str(HERE / MODULE / "lib/libcradle.so.2"))
library.cradle_version.restype = ctypes.c_char_p

# An installed copy of this folder is not the user's to write to.
with tempfile.TemporaryDirectory() as scratch:
    setup(
        name="cradle",
        version=library.cradle_version().decode(),
        description="Cradle's kernels for Tenstorrent's Tensix cores, on numpy and torch",
        license="MIT",
        python_requires=">=3.10",
        install_requires=["numpy"],
        packages=["cradle"],
        package_dir={"cradle": MODULE},
        package_data={"cradle": [
            "py.typed", "lib/libcradle.so.2", "lib/cradle/cradle-ttsim", "lib/cradle/*/plugin.so",
            "lib/cradle/*/firmware/firmware.elf", "lib/cradle/*/ops/*/*.elf",
            "lib/cradle/*/ops/*/macro/*.elf", "lib/cradle/*/ops/*/op.json",
        ]},
        distclass=BinaryDistribution,
        # pip unpacks the wheel at once, so compressing it would only take time.
        options={"build": {"build_base": scratch}, "egg_info": {"egg_base": scratch},
                 "bdist_wheel": {"compression": "stored"}},
    )
