"""The built-in ops as the build describes them, and what `cradle ulp` says of them."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

Json = dict[str, Any]

DTYPES = ("bf16", "fp32", "fp16", "bfp8_b")
CHIP = os.environ["CRADLE_CHIP"]
ROOT = Path(__file__).resolve().parents[3]
RECORDS = ROOT / "ckernels/sfpu/sweeps"


@dataclass
class Op:
    build: Path
    package: Json

    @property
    def name(self) -> str:
        return str(self.package["name"])

    @property
    def arity(self) -> int:
        return int(self.package["arity"])

    @property
    def record_path(self) -> Path:
        return RECORDS / str(self.package["chip"]) / f"{self.name}.json"

    def kernel(self, dtype: str) -> Json:
        return dict(self.package["formats"][dtype])

    def measure(self, dtype: str, *options: str) -> Json:
        command = [str(self.build / "bin/cradle"), "ulp", self.name, "--dtype", dtype, "--json"]
        done = subprocess.run([*command, *options], stdout=subprocess.PIPE, check=False)
        if not done.stdout:
            raise SystemExit(done.returncode)
        return dict(json.loads(done.stdout))

    def record(self) -> Optional[Json]:
        """The full fp32 sweep, unless the kernel, its reference or its bound has since changed."""
        if not self.record_path.exists():
            return None
        record, kernel = json.loads(self.record_path.read_text()), self.kernel("fp32")
        swept = record["hash"], record["reference"], record["bound"]
        current = kernel["hash"], self.package["reference"], kernel["max_ulp"]
        searched = self.arity == 1 or "searched" in record
        return record if swept == current and record["complete"] and searched else None

    def write_record(self, result: Json) -> None:
        fields = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in result.items())
        self.record_path.parent.mkdir(exist_ok=True)
        self.record_path.write_text("{\n" + ",\n".join(fields) + "\n}\n")


def find_ops(build: Path, chip: str = CHIP) -> list[Op]:
    """The elementwise ops in the library's table, each with its op.json for that chip."""
    table = json.loads(subprocess.check_output([build / "bin/cradle", "ops", "--json"]))
    packages = build / "lib/cradle" / chip / "ops"
    paths = (packages / op["name"] / "op.json" for op in table if op["elementwise"])
    return [Op(build, json.loads(path.read_text())) for path in paths]


def on_each_chip(ops: list[Op]) -> dict[str, list[Op]]:
    """The same ops on every chip for which all of them are built, the chip at hand first."""
    build, found = ops[0].build, {CHIP: ops}
    for packages in sorted(build.glob("lib/cradle/*/ops")):
        paths = [packages / op.name / "op.json" for op in ops]
        if all(path.exists() for path in paths):
            found[packages.parent.name] = [Op(build, json.loads(path.read_text()))
                                           for path in paths]
    return found
