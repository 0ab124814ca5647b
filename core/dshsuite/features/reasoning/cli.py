"""The verb `dshsuite reasoning classify`."""

import sys
from typing import Annotated

from cyclopts import App, Parameter

from dshsuite.cli.common import (
    HomeOption,
    JsonOption,
    ProjectOption,
    control_of,
    print_json,
    say,
    scope_of,
    warn_of_bad_settings,
)
from dshsuite.client.playground import model_of_tier
from dshsuite.errors import UsageError
from dshsuite.features.reasoning.api import parse_preset, preview
from dshsuite.i18n import _

app = App(name="reasoning", help=_("Try the reasoning-mode classifier."))


@app.command(help=_("Show what a first message would get. No model is called."))
def classify(
    text: Annotated[
        str, Parameter(allow_leading_hyphen=True, help=_("The first message, or - to read it from stdin."))
    ],
    /,
    *,
    preset: Annotated[
        str | None,
        Parameter(
            metavar="NAME", help=_("standard, spec, react or phased. Defaults to the setting, else standard.")
        ),
    ] = None,
    model: Annotated[
        str | None, Parameter(metavar="ID", help=_("A model id. Defaults to the cheap tier's."))
    ] = None,
    project: ProjectOption = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    control = control_of(home)
    scope = scope_of(control, None, project)
    warn_of_bad_settings(control, scope)
    try:
        message = sys.stdin.buffer.read().decode("utf-8-sig") if text == "-" else text
    except UnicodeDecodeError:
        raise UsageError(_("The input is not UTF-8 text.")) from None
    model = model or model_of_tier(control, "cheap", scope)
    shown = preview(control, message, scope, model, parse_preset(preset) if preset else None)
    classification = shown.classification
    if json:
        words = {kind: getattr(classification, kind) for kind in ("build", "fix", "complex", "negated")}
        request = {
            key: getattr(shown, key) for key in ("preset", "model", "family", "persona", "tools", "guide")
        }
        print_json(
            {
                "band": classification.band,
                "complex": classification.is_complex,
                "matched": classification.matched,
                "words": words,
            }
            | request
        )
        return
    say(f"{classification.band}: {classification.reason}")
    for name, value in shown.facts:
        say(f"{name}: {value}")
