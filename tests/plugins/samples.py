"""Plugins for the tests, and ways to see what DSH makes of them."""

import json
from urllib.error import HTTPError

from dshsuite.client import HomeControl
from dshsuite.demo.script import call
from dshsuite.features.plugins.api import overview
from tests.support import eventually

INDEX = """\
import { word } from "./lib/word.js";
export const inject = ["tools"];
export async function apply(ctx) {
  ctx.on("probe/count", (heard) => heard.push(word));
  ctx.tools.register({
    name: "probe",
    description: "Say the word once for each listener.",
    parameters: { type: "object", properties: {} },
    output: { schema: { type: "string" }, render: (_args, text) => [{ type: "text", text }] },
    async execute() {
      const heard = [];
      ctx.emit("probe/count", heard);
      return heard.join();
    },
  });
  EXTRA
}
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def write_probe(folder, word="one", extra="", **manifest):
    manifest = {"name": "probe", "type": "module", "main": "index.js"} | manifest
    index = INDEX.replace("EXTRA", extra)
    return write(folder, {"package.json": json.dumps(manifest), "index.js": index, **word_file(word)})


def word_file(word):
    return {"lib/word.js": f'export const word = "{word}";\n'}


def use(dsh, tool="probe", session=None, **arguments):
    """What a model gets from a tool, or None if its request did not offer that tool."""
    model, session = dsh.sandbox.model, session or dsh.create()
    model.script(lambda asked: call(tool, **arguments) if tool in asked.tools else None, session=session)
    dsh.run(session, "Go")
    last = model.of(session)[-1]
    return last.results[-1] if tool in last.tools else None


def status_of(home, name="probe"):
    return next((each for each in overview(HomeControl(home)).plugins if each.name == name), None)


def proposal_of(home):
    return eventually(lambda: overview(HomeControl(home)).proposals)[0]


def fetch(dsh, path):
    try:
        with dsh.opener.open(dsh.url + path) as response:
            return response.read().decode()
    except HTTPError:
        return ""
