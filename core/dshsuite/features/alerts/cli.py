"""The verb `dshsuite alerts test`."""

from cyclopts import App

from dshsuite.cli.common import HomeOption, ProjectOption, control_of, say, scope_of, warn_of_bad_settings
from dshsuite.features.alerts.api import send_test
from dshsuite.i18n import _

app = App(name="alerts", help=_("Test the addresses that alerts are sent to."))


@app.command(name="test", help=_("Send a test to each address in alerts.send."))
def try_addresses(*, project: ProjectOption = None, home: HomeOption = None) -> None:
    control = control_of(home)
    scope = scope_of(control, None, project)
    warn_of_bad_settings(control, scope)
    say(send_test(control, scope))
