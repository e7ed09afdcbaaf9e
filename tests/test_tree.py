"""The shape of the tree: includes point one way, and a chip's facts stay in their folder."""

import collections
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SOURCES = {str(path.relative_to(ROOT)): path.read_text()
           for folder in ("firmware", "linker", "llk", "ckernels", "host")
           for path in (ROOT / folder).rglob("*")
           if path.suffix in (".c", ".h", ".S", ".def", ".ld")}

PUBLIC = r"host/lib/cradle\.h|host/base/.*|firmware/(tensor|dtype)\.h"
HARDWARE = r"firmware/hw/.*|firmware/(launch|tensor|dtype)\.h|host/base/.*"
MODEL = rf"{HARDWARE}|host/model/.*"
DEVICE = rf"{MODEL}|{PUBLIC}|host/device/.*"

# What the files under each folder may include. OWN is the name of the folder below that.
LAYERS = {
    "firmware/hw": r"firmware/hw/.*",
    "firmware": r"firmware/.*|stamp\.h",
    "linker": r"firmware/.*",
    "llk": r"(firmware|llk)/.*",
    "ckernels/sfpu": r"ckernels/sfpu/.*|host/sfpasm/sfpasm\.h",
    "ckernels": r"llk/.*|ckernels/OWN/.*|firmware/(?!hw/|tensix\.h).*"
                r"|host/sfpasm/sfpasm\.h|(\w+)/\1\.h",
    "host/base": PUBLIC,
    "host/model": MODEL,
    "host/sim": rf"{MODEL}|host/sim/.*|host/device/ttsim/libttsim\.h",
    "host/device": DEVICE,
    "host/lib": rf"{DEVICE}|host/lib/.*|stamp\.h|cradle/firmware/dtype\.h",
    "host/ops": rf"{PUBLIC}|host/ops/(\w+\.\w+|OWN/.*|eltwise/eltwise\.h|reduce/middle\.h)"
                r"|ckernels/OWN/args\.h",
    "host/sfpasm": rf"{HARDWARE}|host/(sfpasm|model/sfpu)/.*"
                   r"|host/model/tensix/(disasm|expander)\.h",
    "host/eval": rf"{HARDWARE}|{PUBLIC}|host/(eval|model/sfpu)/.*",
    "host/cli": rf"{PUBLIC}|host/(eval|cli)/.*",
}


def wrong_includes(name, text):
    layer = next(layer for layer in LAYERS if name.startswith(layer + "/"))
    allowed = LAYERS[layer].replace("OWN", name.removeprefix(layer).split("/")[1])
    included = re.findall(r'^\s*#\s*include\s*"([^"]+)"', text, re.M)
    return [header for header in included if not re.fullmatch(allowed, header)]


def uses(names, *folders):
    """Each file of those folders that has any of the names outside a comment, with the names."""
    code = {name: re.sub(r"/\*.*?\*/", "", text, flags=re.S) for name, text in SOURCES.items()
            if name.startswith(folders)}
    assert code
    found = {name: names & set(re.findall(r"\w+", text)) for name, text in code.items()}
    return {name: used for name, used in found.items() if used}


def test_includes_point_one_way():
    wrong = {name: wrong_includes(name, text) for name, text in SOURCES.items()}
    assert len(wrong) > 200
    assert not {name: headers for name, headers in wrong.items() if headers}


@pytest.mark.parametrize("name, header", [
    ("host/model/x.c", "host/lib/cradle.h"),
    ("host/device/x.c", "host/lib/session.h"),
    ("host/ops/pool/x.c", "host/lib/tensor.h"),
    ("host/ops/pool/x.c", "ckernels/eltwise/args.h"),
    ("ckernels/pool/x.c", "firmware/hw/isa.h"),
])
def test_a_wrong_include_is_found(name, header):
    assert wrong_includes(name, f'#include "{header}"') == [header]


def test_only_the_llk_and_firmware_push_words_or_write_configuration():
    pushing = {"TENSIX", "ISA", "INSTRUCTION_BUFFER", "CONFIG_BASE", "MOP_CONFIG_BASE",
               *re.findall(r"^INLINE \w+ (\w+)\(", SOURCES["firmware/tensix.h"], re.M)}
    assert uses(pushing, "llk/") and not uses(pushing, "ckernels/")


def test_above_the_back_ends_a_chip_is_a_record():
    chips = "".join(text for name, text in SOURCES.items()
                    if re.fullmatch(r"firmware/hw/\w+/\w+\.h", name))
    facts = set(re.findall(r"^(?:#define |    (?=\w+ *=))(\w+)", chips, re.M))
    assert {"L1_SIZE", "TIME_NOC_HOP"} <= facts
    assert not uses(facts, "host/base/", "host/lib/", "host/ops/", "host/cli/")


def test_code_names_a_chip_only_in_its_folders_and_in_the_lists_of_chips():
    chips = {path.parent.name for path in ROOT.glob("firmware/hw/*/traits.h")}
    naming = {name for name in uses(chips, "") if not chips & set(Path(name).parts)}
    assert naming == {"firmware/hw/chip.h", "host/cli/options.c",
                      *(f"host/model/sfpu/chip_{chip}.c" for chip in chips)}


def test_a_folder_can_be_taken_in_at_a_glance():
    sizes = collections.Counter(str(Path(name).parent) for name in SOURCES)
    assert not {folder: size for folder, size in sizes.items() if size > 32}
