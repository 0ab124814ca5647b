"""The verb `providers`: list, add, remove and test."""

import sys
from getpass import getpass
from typing import Annotated

from cyclopts import App, Parameter
from pydantic import SecretStr

from dshsuite.cli.common import Flag, HomeOption, JsonOption, control_of, print_json, print_table, say
from dshsuite.client.providers import add_provider, remove_provider, try_configured_routes
from dshsuite.config.ui import UiSettings
from dshsuite.errors import Refusal
from dshsuite.features.providers import api as providers
from dshsuite.features.providers.api import LONGEST_KEY, Api, key_label, parse_draft, parse_price
from dshsuite.i18n import _
from dshsuite.text import one_line

app = App(name="providers", help=_("List, add, remove and test DSH's model providers."))


@app.default
@app.command(name="list", help=_("List DSH's providers, whether each has its key, and their models."))
def list_providers(
    *,
    available: Annotated[
        Flag, Parameter(help=_("List the names that add takes without an address."))
    ] = False,
    json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    control = control_of(home)
    if available:
        names = providers.offered_providers(control)
        if json:
            print_json(names)
        else:
            say("\n".join(names))
    elif json:
        print_json(providers.list_providers(control))
    else:
        rows = (
            (each.id, key_label(each.key), each.problem or _("ready"), one_line(", ".join(each.models), 60))
            for each in providers.list_providers(control)
        )
        print_table((_("provider"), _("key"), _("state"), _("models")), rows)


@app.command(
    help=_("Add a provider, or replace its key. The key is read from a hidden prompt or from stdin.")
)
def add(
    name: Annotated[str, Parameter(help=_("A name on DSH's list, deepseek, or with --url any name."))],
    /,
    *,
    url: Annotated[
        str,
        Parameter(
            metavar="URL", show_default=False, help=_("The address of a provider that DSH does not know.")
        ),
    ] = "",
    api: Annotated[
        Api | None, Parameter(help=_("The API at that address. Defaults to openai-completions."))
    ] = None,
    model: Annotated[
        list[str] | None,
        Parameter(
            metavar="MODEL",
            negative=(),
            help=_("A model at that address. Without any, the address is asked."),
        ),
    ] = None,
    price: Annotated[
        list[str] | None,
        Parameter(
            metavar="PRICE",
            negative=(),
            help=_("[MODEL=]INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]] per million tokens, in ui.currency."),
        ),
    ] = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> int:
    control = control_of(home)
    draft = providers.check_draft(control, parse_draft(name, url, api, model or ()))
    currency = control.config.section(UiSettings).currency
    priced = (text.rpartition("=") for text in price or ())
    prices = [
        parse_price(draft.name, which.strip() or None, rates, currency) for which, _sign, rates in priced
    ]
    added = add_provider(control, draft, _read_key(draft.name))
    if prices:
        providers.save_prices(control, prices)
    if json:
        print_json(added)
    else:
        say(providers.describe_added(added))
        if added.key == "stored":
            say(_("DSH's headless profile reads no stored key. Export {name} for it.", name=added.key_name))
        say(_("To try it: dshsuite providers test {name}", name=added.id))
    return 1 if added.problem else 0


@app.command(help=_("Remove a provider from every profile, with the key that is stored for it."))
def remove(
    name: Annotated[str, Parameter(help=_("A provider that was added."))], /, *, home: HomeOption = None
) -> None:
    say(remove_provider(control_of(home), name))


@app.command(name="test", help=_("Ask each route for one token."))
def try_routes(
    provider: Annotated[str | None, Parameter(help=_("Only this provider's routes."))] = None,
    model: Annotated[str | None, Parameter(help=_("Only this model of it."))] = None,
    /,
    *,
    json: JsonOption = False,
    home: HomeOption = None,
) -> int:
    tests = try_configured_routes(control_of(home), provider, model)
    if json:
        print_json(tests)
    else:
        rows = ((each.provider, each.model, each.outcome()) for each in tests)
        print_table((_("provider"), _("model"), _("result")), rows)
    return 0 if all(each.ok for each in tests) else 1


def _read_key(provider: str) -> SecretStr:
    """Read a key from a hidden prompt, or from stdin if that is no terminal."""
    if not sys.stdin.isatty():
        return SecretStr(sys.stdin.buffer.read(LONGEST_KEY + 1).decode("utf-8", "replace"))
    try:
        return SecretStr(getpass(_("Key for {name} (hidden; empty for no change): ", name=provider)))
    except (EOFError, KeyboardInterrupt):
        raise Refusal(_("Nothing was changed.")) from None
