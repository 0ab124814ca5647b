"""Templates for a new plugin in plain JavaScript, which needs no build."""

import json
import re
from pathlib import Path
from string import Template
from typing import Literal

from dshsuite.errors import Refusal, UsageError
from dshsuite.i18n import _

Form = Literal["toolkit", "daemon-loop", "ui-panel", "hybrid"]

_TEMPLATES = Path(__file__).with_name("templates")
_NAME = re.compile(r"(@[a-z0-9_-]+/)?([a-z0-9][a-z0-9_-]{0,49})")
_PARTS: dict[Form, tuple[str, ...]] = {
    "toolkit": ("tool",),
    "daemon-loop": ("loop",),
    "ui-panel": ("route",),
    "hybrid": ("tool", "loop", "route"),
}
_SERVICES = {"tool": "tools", "loop": "llm", "route": "connection"}


def scaffold_files(folder: Path, name: str, form: Form, description: str = "") -> dict[str, str]:
    """Return the files of a new plugin, by name. Refuse a bad name, or a folder that is not empty."""
    parsed = _NAME.fullmatch(name)
    if not parsed:
        raise UsageError(_("A plugin's name is made of lower-case letters, digits, - and _."))
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal(_("{path} is not empty.", path=folder))
    parts = _PARTS[form]
    values = {
        "name": name,
        "short": parsed[2].replace("-", "_"),
        "imports": "\n".join(f'import {{ {part} }} from "./{part}.js";' for part in parts),
        "services": json.dumps([_SERVICES[part] for part in parts]),
        "calls": "\n".join(f"  {part}(ctx);" for part in parts),
    }
    manifest: dict[str, object] = {
        "name": name,
        "version": "0.1.0",
        "description": description,
        "type": "module",
        "exports": {".": "./index.js"},
        "peerDependencies": {"@deepseek-ai/cordis": "*"},
    }
    modules = ["index", *parts]
    if "route" in parts:
        modules.append("client")
        manifest["exports"] = {".": "./index.js", "./client": "./client.js"}
        manifest["dsh"] = {"client": {"platform": "web", "inject": ["@deepseek-ai/dsh-client-ui-settings"]}}
    texts = {f"{module}.js": (_TEMPLATES / f"{module}.txt").read_text("utf-8") for module in modules}
    files = {file: Template(text).safe_substitute(values) for file, text in texts.items()}
    return {"package.json": json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", **files}
