"""How soon a saved plugin runs, and what the dev tools add to a request."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench._figures import Figure, percentile, scratch_sandbox
from dshsuite.client import HomeControl
from dshsuite.demo.web import WebDsh
from dshsuite.features.plugins import api as plugins

SAVES = 20
INDEX = """\
import { writeFileSync } from "node:fs";
import { version } from "./version.js";
export function apply() { writeFileSync(PROOF, version); }
"""


def write_plugin(folder: Path, proof: Path, modules: int) -> None:
    folder.mkdir()
    (folder / "package.json").write_text(json.dumps({"name": folder.name, "type": "module"}))
    (folder / "version.js").write_text('export const version = "first";')
    for number in range(modules):
        (folder / f"part{number}.js").write_text(f"export const text = {json.dumps('x' * 4_000)};")
    imports = "".join(f'import "./part{number}.js";\n' for number in range(modules))
    (folder / "index.js").write_text(imports + INDEX.replace("PROOF", json.dumps(str(proof))))


def save_to_active(folder: Path, proof: Path, version: str) -> float:
    """Milliseconds until the new code's own `apply` has run."""
    time.sleep(0.25)
    started = time.perf_counter()
    (folder / "version.js").write_text(f'export const version = "{version}";')
    while proof.read_text() != version:
        if time.perf_counter() - started > 10:
            raise TimeoutError("the save was not loaded")
        time.sleep(0.002)
    return (time.perf_counter() - started) * 1000


def run() -> Iterator[Figure]:
    with scratch_sandbox() as sandbox:
        sandbox.install()
        control, proof = HomeControl(sandbox.home), sandbox.folder / "proof"
        with WebDsh(sandbox) as dsh:
            for modules in (0, 200):
                folder = sandbox.folder / f"plugin-{modules}"
                write_plugin(folder, proof, modules)
                plugins.inject(control, str(folder))
                times = [save_to_active(folder, proof, str(number)) for number in range(SAVES)]
                label = f"save to new code active, {modules + 2} modules"
                yield Figure(f"{label}, median", median(times), "ms", at_most=300)
                yield Figure(f"{label}, p90", percentile(times, 0.9), "ms", at_most=300)
                plugins.remove(control, folder.name)
            sizes = []
            for switch in ("/dev off", "/dev on"):
                session = dsh.create()
                dsh.command(session, switch)
                dsh.run(session, "Hello")
                sizes.append(
                    len(json.dumps(sandbox.model.of(session)[0].body["tools"], separators=(",", ":")))
                )
            yield Figure("schema that /dev on adds", sizes[1] - sizes[0], "ch", f"{sizes[0]} without")
