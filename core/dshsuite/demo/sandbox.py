"""A throw-away home in which the real DSH can reach nothing but a scripted model."""

import json
import os
from pathlib import Path

from dshsuite.demo.model import ScriptedModel
from dshsuite.errors import Refusal
from dshsuite.home import Home
from dshsuite.home.entry import our_entry
from dshsuite.home.patch import PatchFile
from dshsuite.i18n import _

OFFLINE = {
    "DSH_TELEMETRY_DISABLED": "1",
    "DSH_TELEMETRY_MODE": "DISABLED",
    "DSH_TELEMETRY_OTLP_URL": "http://127.0.0.1:9/",
    "DEEPSEEK_BASE_URL": "http://127.0.0.1:9",
    "POWERSHELL_TELEMETRY_OPTOUT": "1",
}
"""Variables under which DSH reaches nothing."""
_INHERITED = (
    "PATH",
    "LANG",
    "TZ",
    "SYSTEMROOT",
    "COMSPEC",
    "PATHEXT",
    "TEMP",
    "TMP",
    "TMPDIR",
    "NODE_COMPILE_CACHE",
)


def dsh_command() -> list[str]:
    try:
        from deepseek_harness_runtime import resolve_bundled_launch_args
    except ImportError:
        raise Refusal(_("The demo needs the real DSH: pip install deepseek-harness-sdk==0.2.1rc2")) from None
    return list(resolve_bundled_launch_args())


class Sandbox:
    def __init__(self, folder: Path, model: ScriptedModel, dsh: Path | None = None) -> None:
        """`dsh` is the executable of a DSH to use instead of the bundled one."""
        self.dsh = dsh
        self.folder = folder
        self.model = model
        self.home = Home(folder / "dsh")
        self.home.root.mkdir(parents=True, exist_ok=True)
        self.env = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            "HOME": str(folder),
            "USERPROFILE": str(folder),
            "DSH_HOME": str(self.home.root),
            **OFFLINE,
            "DEEPSEEK_BASE_URL": model.url,
            "DEEPSEEK_API_KEY": "scripted",
            "BACKUP_KEY": "scripted",
            # The scripts are ours, and `bash` would otherwise need a sandbox back end.
            "DSH_PERMISSION_MODE": "danger-full-access",
        }

    @property
    def command(self) -> list[str]:
        return [str(self.dsh)] if self.dsh else dsh_command()

    def workspace(self, name: str = "work", files: dict[str, str] | None = None) -> Path:
        folder = self.folder / name
        folder.mkdir(exist_ok=True)
        for path, text in (files or {}).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8", newline="")
        return folder

    def install(self) -> None:
        """Add the adapter, without the check of the engine that `dshsuite install` makes."""
        PatchFile(self.home).put(our_entry(self.home))

    def configure_plugin(self, plugin: str, config: dict[str, object]) -> None:
        """Replace the configuration of one of DSH's own plugins."""
        with self.home.patch_file.open("a", encoding="utf-8") as patch:
            patch.write(f"- {json.dumps({'id': plugin, 'config': config})}\n")

    def add_backup_provider(self, url: str | None = None, api: str = "anthropic-messages") -> None:
        """Add a second provider, `backup`, with the model `b1`."""
        model = {"id": "b1", "contextWindow": 200_000, "maxTokens": 32_000}
        backup = {
            "api": api,
            "baseURL": url or self.model.url,
            "apiKeyEnv": "BACKUP_KEY",
            "models": [model | {"reasoningEfforts": {"low": "low", "medium": "medium"}}],
        }
        self.configure_plugin("llm-pi-ai", {"providers": {"backup": backup}})
