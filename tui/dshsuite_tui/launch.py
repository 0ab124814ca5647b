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
from typing import TYPE_CHECKING

from dshsuite.client import HomeControl, require_home
from dshsuite.client.first_run import is_first_run
from dshsuite.client.preferences import adopt_language
from dshsuite.errors import Refusal
from dshsuite.home import Home
from dshsuite.i18n import _, use_language
from dshsuite.logs.locks import locked_inodes

if TYPE_CHECKING:
    from dshsuite_tui.app import SuiteApp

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
    gc.disable()  # Until the first frame, which comes 13% sooner for it.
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
            app = _create_app(HomeControl(home, readonly=arguments.readonly), demo=arguments.demo)
            app.call_after_refresh(_resume_garbage_collection)
            app.run()
            return app.return_code or 0
    except (Refusal, OSError, sqlite3.Error) as error:
        print(f"dshsuite-tui: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _create_app(control: HomeControl, *, demo: bool) -> "SuiteApp":
    if not control.readonly:
        with suppress(OSError):
            control.home.prepare()  # The panel may be opened before DSH has ever run.
    adopt_language(control)
    with ThreadPoolExecutor() as pool:
        # The kernel takes 5% of the time to the first rows to list the locks, so import meanwhile.
        locks = pool.submit(locked_inodes)
        from dshsuite_tui.app import SuiteApp  # Only now, as its labels are translated on import.
    return SuiteApp(control, demo=demo, first_run=is_first_run(control), locks=locks.result())


def _resume_garbage_collection() -> None:
    """Turn the collector on again after the first frame."""
    gc.freeze()  # What the start has loaded is never garbage.
    gc.set_threshold(10_000)  # Rarer collections make each key's repaint 4% cheaper.
    gc.enable()


def _has_terminal() -> bool:
    """Return whether stdin and stderr, where Textual reads and draws, are a terminal that is still open."""
    return os.isatty(STDIN) and os.isatty(STDERR)


def _end_with_terminal() -> None:
    """End the process once its terminal has closed. No SIGHUP arrives under `nohup` or `setsid`."""
    while _has_terminal():
        time.sleep(TERMINAL_CHECK_SECONDS)
    while True:  # Signal again if Textual blocks on its last output during the demo's shutdown.
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(SHUTDOWN_SECONDS)


def _demo() -> AbstractContextManager[Home]:
    """Return a context manager that runs the demo and gives its temporary home."""
    from dshsuite.demo.run import running_demo

    # Closing the terminal must also stop the demo's DSH and remove its home.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _frame: sys.exit(128 + number))
    print(_("Starting the real DSH with a scripted model…"), file=sys.stderr)
    return running_demo()
