"""Checks and mends a profile's `package.json`, and checks the bundles that it lists."""

import json
from codecs import BOM_UTF8
from pathlib import Path

from dshsuite.features.plugins.package import MANIFEST, field_at
from dshsuite.features.plugins.repair import syntax
from dshsuite.features.plugins.repair.layers import Profile, patch_files
from dshsuite.features.plugins.repair.plan import FileFault
from dshsuite.home.patch import read_as_dsh
from dshsuite.i18n import _

DSH_SCOPE = "@deepseek-ai/"
BASE, MINIMAL = f"{DSH_SCOPE}dsh-base", f"{DSH_SCOPE}dsh-sdk-minimal"
APPS = {"web": "dsh-web-app", "headless": "dsh-headless", "sdk": "dsh-sdk-app", "acp": "dsh-acp-app"}
"""The main bundle of each of DSH's own profiles."""


def mend_manifest(profile: Profile) -> bool:
    """Plan the manifest's repair. Return False if it is unreadable, which ends the profile's checks."""
    path, plan = profile.manifest_file, profile.plan
    try:
        _require_shape(profile.manifest())
    except (OSError, ValueError, RecursionError) as error:
        text = _("{path} cannot be read: {error}", path=path, error=error)
        plan.report(FileFault("profile", "error", path, text, _("DSH does not boot until this is mended.")))
        return False
    if _starts_with_bom(path):
        plan.texts[path] = plan.read(path)
        text = _("{path} starts with a byte order mark, which DSH cannot read.", path=path)
        plan.report(FileFault("profile", "error", path, text))
    _add_own_bundles(profile)
    return True


def report_bundles(profile: Profile) -> None:
    """Report the listed bundles that DSH would skip. It takes its own from its installation first."""
    for name in profile.bundles():
        if name.startswith(DSH_SCOPE) and name not in profile.dependencies():
            continue
        folder = profile.folder_of(name)
        problem = _problem_of(folder) if folder else _("It is not installed.")
        if problem:
            path, names = profile.manifest_file, {"name": name, "profile": profile.name}
            text = _("DSH skips the bundle {name} of {profile}. {problem}", problem=problem, **names)
            advice = _("Install it again with dsh plugin, or drop it from {path}.", path=path)
            profile.plan.report(FileFault("profile", "warning", path, text, advice))


def _require_shape(manifest: object) -> None:
    """Raise `ValueError` unless it is an object whose `dsh.profile.bundles` is absent or a list of names."""
    dsh, profile = field_at(manifest, "dsh"), field_at(manifest, "dsh", "profile")
    bundles = field_at(profile, "bundles")
    if not (
        isinstance(manifest, dict)
        and all(isinstance(part, dict | None) for part in (dsh, profile))
        and isinstance(bundles, list | None)
        and all(isinstance(name, str) for name in bundles or ())
    ):
        raise ValueError(_("dsh.profile.bundles must be a list of names, in a JSON object."))


def _starts_with_bom(path: Path) -> bool:
    return path.read_bytes().startswith(BOM_UTF8)


def _add_own_bundles(profile: Profile) -> None:
    listed = profile.bundles()
    if profile.name not in APPS or MINIMAL in listed:
        return
    own = [BASE, DSH_SCOPE + APPS[profile.name]]
    missing = [name for name in own if name not in listed]
    if missing:
        profile.set_bundles([*own, *(name for name in listed if name not in own)])
        path = profile.manifest_file
        text = _("{path} does not list DSH's own {names}.", path=path, names=", ".join(missing))
        profile.plan.report(FileFault("profile", "error", path, text))


def _problem_of(bundle: Path) -> str | None:
    path = bundle / MANIFEST
    try:
        if _starts_with_bom(path):
            return _("{path} starts with a byte order mark, which DSH cannot read.", path=path)
        manifest = json.loads(read_as_dsh(path))
        if field_at(manifest, "dsh", "bundle") is None:
            return _("{path} declares no dsh.bundle.", path=path)
        for path in patch_files(bundle, manifest):
            path.stat()
            problem = syntax.problem_of(path, read_as_dsh(path))
            if problem:
                return problem
    except (OSError, ValueError, RecursionError) as error:
        return _("{path} cannot be read: {error}", path=path, error=error)
    return None
