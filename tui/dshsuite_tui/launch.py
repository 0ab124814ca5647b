"""The `dshsuite-tui` command."""

import argparse
import gc
import os
import signal
import sqlite3
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

from dshsuite.client import HomeControl, require_home
from dshsuite.client.first_run import is_first_run
from dshsuite.client.preferences import adopt_language
from dshsuite.errors import Refusal
from dshsuite.home import Home
from dshsuite.i18n import _, use_language
from dshsuite.logs.locks import locked_inodes

TERMINAL_CHECK_SECONDS = 1
SHUTDOWN_SECONDS = 15
STDIN, STDERR = 0, 2


def parse_arguments() -> argparse.Namespace:
    about = _("Watch and steer DeepSeek Harness.")
    parser = argparse.ArgumentParser(prog="dshsuite-tui", description=about, add_help=False)
    options = parser.add_argument_group(_("Options:").rstrip(":："))  # argparse's own words are English.
    options.add_argument("-h", "--help", action="help", help=_("Show this help."))
    place = options.add_mutually_exclusive_group()
    place.add_argument("--home", type=Path, help=_("DSH's home. Defaults to $DSH_HOME, then ~/.dsh."))
    place.add_argument("--demo", action="store_true", help=_("Run the real DSH against a scripted model."))
    options.add_argument("--readonly", action="store_true", help=_("Watch only."))
    return parser.parse_args()


def main() -> int:
    gc.disable()  # Until the first frame: starting makes little garbage, and much to search for it.
    use_language("auto")
    arguments = parse_arguments()
    try:
        if arguments.home:
            require_home(Home.locate(arguments.home))
        if not _has_terminal():
            raise Refusal(
                _("The panel needs a terminal. In a script, use dshsuite sessions or dshsuite status.")
            )
        threading.Thread(target=_end_with_terminal, daemon=True).start()
        with ExitStack() as cleanup:
            home = cleanup.enter_context(_demo()) if arguments.demo else Home.locate(arguments.home)
            control = HomeControl(home, readonly=arguments.readonly)
            if not control.readonly:
                with suppress(OSError):
                    home.prepare()  # The panel may come before DSH's first start, and has to outlast it.
            adopt_language(control)
            with ThreadPoolExecutor() as meanwhile:
                locks = meanwhile.submit(locked_inodes)
                from dshsuite_tui.app import SuiteApp  # Its labels are translated as it is imported.
            app = SuiteApp(
                control, demo=arguments.demo, first_run=is_first_run(control), locks=locks.result()
            )
            app.run()
            return app.return_code or 0
    except (Refusal, OSError, sqlite3.Error) as error:
        print(f"dshsuite-tui: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _has_terminal() -> bool:
    """Textual reads stdin and draws on stderr. A terminal that has closed no longer counts as one."""
    return os.isatty(STDIN) and os.isatty(STDERR)


def _end_with_terminal() -> None:
    """End the process once its terminal has closed. No SIGHUP arrives under `nohup` or `setsid`."""
    while _has_terminal():
        time.sleep(TERMINAL_CHECK_SECONDS)
    while True:  # The demo shuts down in order, and Textual can block there on its last output.
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(SHUTDOWN_SECONDS)


def _demo() -> AbstractContextManager[Home]:
    from dshsuite.demo.run import running_demo

    # Closing the terminal must also stop the demo's DSH and remove its home.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _frame: sys.exit(128 + number))
    print(_("Starting the real DSH with a scripted model…"), file=sys.stderr)
    return running_demo()
