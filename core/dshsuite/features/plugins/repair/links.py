"""Mends the links through which a profile reaches its local packages."""

import os
from pathlib import Path

from dshsuite.features.plugins.package import DEPENDENCIES
from dshsuite.features.plugins.repair.layers import Profile
from dshsuite.features.plugins.repair.plan import FileFault
from dshsuite.home.folders import target_of
from dshsuite.i18n import _


def mend_links(profile: Profile) -> None:
    modules, declared = profile.folder / DEPENDENCIES, profile.dependencies()
    for name, wanted in declared.items():
        if isinstance(wanted, str) and wanted.startswith("link:") and ".." not in Path(name).parts:
            _mend_declared(profile, modules / name, (profile.folder / wanted.removeprefix("link:")).resolve())
    for link in (*modules.glob("*"), *modules.glob("@*/*")):
        name = link.relative_to(modules).as_posix()
        if target_of(link) and not link.exists() and not str(declared.get(name)).startswith("link:"):
            advice = _("Run dsh plugin --profile {profile} install.", profile=profile.name)
            text = _("The link {path} points at nothing.", path=link)
            profile.plan.report(
                FileFault("link", "warning", link, text, advice if name in declared else None)
            )
            if name not in declared:
                profile.plan.links[link] = None


def _mend_declared(profile: Profile, link: Path, target: Path) -> None:
    if os.path.realpath(link) == str(target) and target.is_dir():
        return
    text, advice = _("{path} should be a link to {target}.", path=link, target=target), None
    if not target.is_dir():
        advice = _("That folder is gone. Bring it back, or drop it from {path}.", path=profile.manifest_file)
    elif link.exists() and not target_of(link):
        advice = _("Real files are in its place. Move them away, and run dshsuite doctor --fix.")
    else:
        profile.plan.links[link] = target
    profile.plan.report(FileFault("link", "warning" if advice else "error", link, text, advice))
