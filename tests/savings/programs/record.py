"""Runs the programs in `cases.toml` and stores what DSH's `bash` would return in `outputs.json`.

Usage: python tests/savings/programs/record.py [NAME ...]
"""

import json
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

CASES = tomllib.loads(Path(__file__).with_name("cases.toml").read_text(encoding="utf-8"))
OUTPUTS = Path(__file__).with_name("outputs.json")
ROWS = 'rows() { for i in $(seq $1); do printf "$2\\n" $i; [ $i != $(($1 / 2)) ] || echo "$3"; done; }'
ENVIRONMENT = {
    "LC_ALL": "C.UTF-8",
    "NO_COLOR": "1",
    "GOPROXY": "off",
    "GOTOOLCHAIN": "local",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    **{f"GIT_{who}_{what}": "dev" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")},
}


def record(case):
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "env": os.environ | ENVIRONMENT, "capture_output": True}
        subprocess.run(["bash", "-c", f"{ROWS}; {case.get('setup', '')}"], check=True, **options)
        run = subprocess.run(["bash", "-c", case["command"]], check=False, **options)
    text = run.stdout.decode()
    for remark in (
        run.stderr and f"[stderr]\n{run.stderr.decode()}",
        run.returncode and f"[exit code: {run.returncode}]",
    ):
        if remark:
            text += remark if not text or text.endswith("\n") else f"\n{remark}"
    for place, neutral in ((folder, "/proj"), (sys.prefix, "/venv"), (os.environ.get("GOROOT"), "/go")):
        text = text.replace(place, neutral) if place else text
    return text


def recorded():
    return json.loads(OUTPUTS.read_text(encoding="utf-8"))


if __name__ == "__main__":
    outputs = recorded() if sys.argv[1:] else {}
    outputs |= {name: record(CASES[name]) for name in sys.argv[1:] or CASES}
    OUTPUTS.write_text(json.dumps(outputs, ensure_ascii=False, indent=0) + "\n", encoding="utf-8")
