"""The bundle with a real Python and pip. `python dev.py windows` provides the wheels."""

import os
import subprocess
import sys

import pytest

from dshsuite.demo.web import WebDsh
from tests.setup.test_bundle import add_bundle
from tests.support import PRO, eventually, write_settings

BUILD_SECONDS = 400


@pytest.mark.skipif(os.name != "nt" or "PIP_FIND_LINKS" not in os.environ, reason="needs Windows and wheels")
@pytest.mark.timeout(BUILD_SECONDS + 100)
def test_a_bundle_builds_its_environment_and_switches_a_tier(sandbox, model):
    sandbox.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": os.environ["PIP_FIND_LINKS"]}
    sandbox.env["PATH"] += os.pathsep + sys.base_prefix
    add_bundle(sandbox)
    write_settings(sandbox.home)
    with WebDsh(sandbox) as web:
        session = web.create()
        eventually(lambda: "preparing" not in web.command(session, "/dshsuite")["text"], BUILD_SECONDS)
        assert "is ready" in web.command(session, "/dshsuite")["text"]
        doctor = [sandbox.home.suite / "bin" / "dshsuite.exe", "doctor"]
        eventually(
            lambda: b"1 DSH process" in subprocess.run(doctor, env=sandbox.env, capture_output=True).stdout
        )
        web.command(session, "/tier strong")
        web.run(session, "Go on.")
        assert eventually(lambda: model.of(session))[-1].model == PRO
