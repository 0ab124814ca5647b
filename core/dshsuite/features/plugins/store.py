"""Injected plugins, staged tools, and the code that waits for approval."""

import time
from collections.abc import Collection

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dshsuite.errors import Refusal, UsageError
from dshsuite.features.plugins.messages import Running, StagedTool
from dshsuite.features.plugins.package import Package
from dshsuite.features.plugins.reach import boot_time
from dshsuite.i18n import Phrase, _
from dshsuite.redaction import redacted
from dshsuite.store.database import Schema, Tables

JOURNAL_KIND = "plugin"
_RUNNING = "SELECT running FROM plugin_hosts WHERE host = ?"


class Plugin(Struct, frozen=True):
    """A plugin of one profile."""

    profile: str
    name: str
    folder: str
    by_user: bool
    """True if the user loaded it, False if they approved a model's request."""
    loaded_at: float
    loads: int = 0
    failures: int = 0
    error: str | None = None
    quarantined: bool = False
    borrowed: tuple[str, ...] = ()
    """The places outside its folder that its code was read from."""
    modules: str | None = None
    """Our copy of its dependencies."""
    booted_at: float = 0
    """The machine's boot time at its latest load. A command that was started since may still be running."""
    touched_by: str | None = None
    """The session that may have edited it, which is why a save was not loaded."""
    installed: str | None = None
    """The copy that DSH loads by itself."""


class Proposal(Struct, frozen=True):
    """An action that a model wants approved. `shown` is the code or the diff that the user reads."""

    id: str
    session: str
    host: int
    title: Phrase
    shown: str
    at: float


def pick_name(wanted: str, names: Collection[str]) -> str:
    """Return the name that equals `wanted`, or else the only one that contains it."""
    wanted = wanted.strip()
    if not wanted:
        raise UsageError(_("Name a plugin."))
    found = {wanted} if wanted in names else {name for name in names if wanted.lower() in name.lower()}
    if not found:
        raise Refusal(_("No injected plugin is called {name}.", name=wanted))
    if len(found) > 1:
        raise Refusal(_("{name} could be {names}.", name=wanted, names=", ".join(sorted(found))))
    return found.pop()


class PluginStore(Tables):
    """The plugins' tables. In an engine, run a method that writes with `execute` through `db.commit`."""

    schema = Schema(
        "plugins",
        (
            """
            CREATE TABLE plugins (profile TEXT, name TEXT, facts BLOB NOT NULL, PRIMARY KEY (profile, name));
            CREATE TABLE plugin_code (
                profile TEXT, name TEXT, code BLOB NOT NULL, PRIMARY KEY (profile, name)
            );
            CREATE TABLE plugin_hosts (host INTEGER PRIMARY KEY, running BLOB NOT NULL);
            CREATE TABLE plugin_proposals (id TEXT PRIMARY KEY, host INTEGER NOT NULL, facts BLOB NOT NULL);
            CREATE TABLE staged_tools (
                session TEXT, name TEXT, tool BLOB NOT NULL, PRIMARY KEY (session, name)
            )
            """,
        ),
    )

    def plugins(self, profile: str | None = None) -> list[Plugin]:
        query = "SELECT facts FROM plugins WHERE profile = coalesce(?, profile) ORDER BY name, profile"
        return [msgspec.json.decode(facts, type=Plugin) for (facts,) in self.db.execute(query, profile)]

    def plugin(self, profile: str, name: str) -> Plugin | None:
        return next((plugin for plugin in self.plugins(profile) if plugin.name == name), None)

    def accept(self, profile: str, package: Package, *, by_user: bool) -> None:
        """Store code that has become active, for the next start to restore."""
        with self.db.transaction():
            fresh = Plugin(profile, package.name, package.folder, by_user, time.time(), booted_at=boot_time())
            before = self.plugin(profile, package.name) or fresh
            counted = replace(fresh, loads=before.loads + 1, failures=before.failures)
            self._save(replace(counted, borrowed=package.borrowed, modules=package.modules))
            code = msgspec.msgpack.encode(package)
            self.db.execute("REPLACE INTO plugin_code VALUES (?, ?, ?)", profile, package.name, code)

    def code(self, profile: str, name: str) -> Package | None:
        code = self.db.value("SELECT code FROM plugin_code WHERE profile = ? AND name = ?", profile, name)
        return msgspec.msgpack.decode(code, type=Package) if code else None

    def change(self, profile: str, name: str, **facts: object) -> None:
        with self.db.transaction():
            plugin = self.plugin(profile, name)
            if plugin:
                self._save(replace(plugin, **facts))

    def fail(self, profile: str, name: str, error: str, *, quarantine: bool = False) -> None:
        with self.db.transaction():
            plugin = self.plugin(profile, name)
            if plugin:
                counted = replace(plugin, failures=plugin.failures + 1, error=redacted(error))
                self._save(replace(counted, quarantined=quarantine or plugin.quarantined))

    def remove(self, profile: str, name: str) -> None:
        with self.db.transaction():
            self.db.execute("DELETE FROM plugins WHERE profile = ? AND name = ?", profile, name)
            self.db.execute("DELETE FROM plugin_code WHERE profile = ? AND name = ?", profile, name)

    def running(self, host: int) -> list[Running]:
        running = self.db.value(_RUNNING, host)
        return msgspec.json.decode(running or b"[]", type=list[Running])

    def set_running(self, host: int, running: list[Running]) -> None:
        without_secrets = [replace(each, error=each.error and redacted(each.error)) for each in running]
        stored = msgspec.json.encode(without_secrets)
        self.db.write("REPLACE INTO plugin_hosts VALUES (?, ?)", host, stored)
        self.db.expect(stored, _RUNNING, host)

    def forget_host(self, host: int) -> None:
        self.db.write("DELETE FROM plugin_hosts WHERE host = ?", host)
        self.db.expect(None, _RUNNING, host)

    def proposals(self, hosts: Collection[int]) -> list[Proposal]:
        """Return the proposals of those hosts, oldest first."""
        rows = self.db.execute("SELECT host, facts FROM plugin_proposals ORDER BY rowid")
        return [msgspec.json.decode(facts, type=Proposal) for host, facts in rows if host in hosts]

    def propose(self, proposal: Proposal) -> None:
        facts = msgspec.json.encode(proposal)
        self.db.execute("INSERT INTO plugin_proposals VALUES (?, ?, ?)", proposal.id, proposal.host, facts)

    def withdraw(self, proposal: str) -> None:
        self.db.write("DELETE FROM plugin_proposals WHERE id = ?", proposal)

    def keep_proposals(self, hosts: Collection[int]) -> None:
        for proposal, host in self.db.execute("SELECT id, host FROM plugin_proposals").fetchall():
            if host not in hosts:
                self.withdraw(proposal)

    def staged(self, session: str) -> dict[str, StagedTool]:
        rows = self.db.execute("SELECT name, tool FROM staged_tools WHERE session = ? ORDER BY name", session)
        return {name: msgspec.json.decode(tool, type=StagedTool) for name, tool in rows}

    def stage(self, session: str, tool: StagedTool) -> None:
        self.db.execute(
            "REPLACE INTO staged_tools VALUES (?, ?, ?)", session, tool.name, msgspec.json.encode(tool)
        )

    def unstage(self, session: str, name: str) -> None:
        self.db.execute("DELETE FROM staged_tools WHERE session = ? AND name = ?", session, name)

    def _save(self, plugin: Plugin) -> None:
        facts = msgspec.json.encode(plugin)
        self.db.execute("REPLACE INTO plugins VALUES (?, ?, ?)", plugin.profile, plugin.name, facts)
