"""Takes a throw-away plugin through its whole life in the running DSH."""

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
_SOUND = "export function apply(ctx) { ctx.on('dshsuite/self-test', () => {}); }"


async def self_test(injector: Injector) -> list[SelfTestStep]:
    """The plugin has no tool, so no session's prefix changes; and nothing of it is stored."""

    async def running() -> Running | None:
        found = await injector.host.call(ListPlugins())
        return next((each for each in found if each.name == NAME and each.state == "active"), None)

    async def starts(source: str) -> bool:
        try:
            package = Package(NAME, NAME, _FILES | {"part.js": source.encode()})
            await injector.start(package)
        except Refusal:
            return False
        return True

    async with injector.lock:
        try:
            checks = [SelfTestStep(_("a plugin becomes active"), await starts(_SOUND))]
            first = await running()
            reloaded = await starts(f"import '@deepseek-ai/cordis';\n{_SOUND}")
            good = await running()
            checks.append(
                SelfTestStep(_("a reload runs new code that imports from DSH"), reloaded and good != first)
            )
            for name, source in (
                (_("a syntax error is refused"), "export function apply( {"),
                (_("a failed start is rolled back"), "export function apply() { throw new Error('meant'); }"),
                (_("a stray rejection is contained"), "export function apply() { Promise.reject('meant'); }"),
            ):
                checks.append(
                    SelfTestStep(
                        name, not await starts(source) and good is not None and await running() == good
                    )
                )
        finally:
            await injector.host.call(StopPlugin(NAME))
            left = await injector.survey()
        return [*checks, SelfTestStep(_("removal leaves nothing"), NAME not in left)]
