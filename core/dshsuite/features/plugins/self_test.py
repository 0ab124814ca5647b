"""Tests the injector in the running DSH, with a throw-away plugin."""

from dshsuite.errors import Refusal
from dshsuite.features.plugins.injector import Injector
from dshsuite.features.plugins.messages import ListPlugins, Running, SelfTestStep, StopPlugin
from dshsuite.features.plugins.package import MANIFEST, Package
from dshsuite.i18n import _

NAME = "dshsuite-self-test"
_FILES = {
    MANIFEST: f'{{"name": "{NAME}", "type": "module", "exports": "./index.js"}}'.encode(),
    "index.js": b'export { apply } from "./part.js";',
}
_WORKING_SOURCE = "export function apply(ctx) { ctx.on('dshsuite/self-test', () => {}); }"


async def self_test(injector: Injector) -> list[SelfTestStep]:
    """Load, reload, break and remove a plugin. It has no tool and is not stored, so no session notices."""

    async def running() -> Running | None:
        found = await injector.host.call(ListPlugins())
        return next((each for each in found if each.name == NAME and each.state == "active"), None)

    async def starts(source: str) -> bool:
        try:
            await injector.start(Package(NAME, NAME, _FILES | {"part.js": source.encode()}))
        except Refusal:
            return False
        return True

    broken_sources = {
        _("a syntax error is refused"): "export function apply( {",
        _("a failed start is rolled back"): "export function apply() { throw new Error('meant'); }",
        _("a stray rejection is contained"): "export function apply() { Promise.reject('meant'); }",
    }
    passed = {}
    async with injector.lock:
        try:
            passed[_("a plugin becomes active")] = await starts(_WORKING_SOURCE)
            first = await running()
            reloaded = await starts(f"import '@deepseek-ai/cordis';\n{_WORKING_SOURCE}")
            good = await running()
            passed[_("a reload runs new code that imports from DSH")] = reloaded and good != first
            for name, source in broken_sources.items():
                passed[name] = not await starts(source) and good is not None and await running() == good
        finally:
            await injector.host.call(StopPlugin(NAME))
            left = await injector.publish_state()
    passed[_("removal leaves nothing")] = NAME not in left
    return [SelfTestStep(*step) for step in passed.items()]
