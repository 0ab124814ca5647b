"""Packs the installed dshsuite as a tarball for `dsh plugin add`."""

import base64
import csv
import hashlib
import json
import tarfile
from importlib.metadata import distribution
from importlib.resources import files
from io import BytesIO, StringIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from dshsuite.home.bundled import BUNDLE
from dshsuite.home.entry import ADAPTER

PACKAGES = ("dshsuite", "dshsuite_tui", "dshsuite_themes")
WHEEL_TAGS = "Wheel-Version: 1.0\nGenerator: dshsuite\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_bundle(folder: Path) -> Path:
    """Write the tarball into `folder`, and return its path. The same source always gives the same files."""
    metadata = distribution("dshsuite").metadata
    version = metadata["Version"]
    wheel_name, wheel = f"dshsuite-{version}-py3-none-any.whl", _build_wheel(version)
    config = {"wheel": wheel_name, "digest": hashlib.sha256(wheel).hexdigest()[:12]}
    rows = [{"insert": [{"id": f"{BUNDLE}-bundle", "name": BUNDLE, "config": config}]}]
    manifest = {
        "name": BUNDLE,
        "version": version,
        "description": metadata["Summary"],
        "license": metadata["License-Expression"],
        "type": "module",
        "exports": {".": "./index.mjs", "./client": "./client.js", "./package.json": "./package.json"},
        "dsh": {
            "bundle": {"patch": "./cordis.patch.yml"},
            "client": {"platform": "web", "inject": ["@deepseek-ai/dsh-client-ui-conversation"]},
        },
    }
    members = _read_files(ADAPTER.parent / "bundle") | {
        "package.json": json.dumps(manifest, indent=2).encode(),
        "cordis.patch.yml": json.dumps(rows, indent=2).encode(),
        wheel_name: wheel,
    }
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{BUNDLE}-{version}.tgz"
    with tarfile.open(path, "w:gz") as tarball:
        for name, content in members.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(content)
            tarball.addfile(member, BytesIO(content))
    return path


def _build_wheel(version: str) -> bytes:
    """Turn the installed files back into a wheel, as an installer keeps none."""
    installed, about = distribution("dshsuite"), f"dshsuite-{version}.dist-info"
    members = {f"{about}/WHEEL": WHEEL_TAGS.encode()}
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        members[f"{about}/{name}"] = (installed.read_text(name) or "").encode()
    for package in PACKAGES:
        root = Path(str(next(files(package).iterdir()))).parent  # A namespace package has no path of its own.
        members |= {f"{package}/{name}": content for name, content in _read_files(root).items()}
    members[f"{about}/RECORD"] = _record_of(members, f"{about}/RECORD")
    with ZipFile(wheel := BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
    return wheel.getvalue()


def _read_files(root: Path) -> dict[str, bytes]:
    """Return the content of each source and data file below `root`, by its relative path."""
    paths = (path for path in sorted(root.rglob("*")) if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def _record_of(members: dict[str, bytes], own_name: str) -> bytes:
    table = csv.writer(text := StringIO())
    for name, content in members.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        table.writerow((name, f"sha256={digest}", len(content)))
    table.writerow((own_name, "", ""))
    return text.getvalue().encode()
