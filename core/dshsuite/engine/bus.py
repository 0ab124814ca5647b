"""Carries hooks, commands and tool calls to the features that declared them."""

import asyncio
import inspect
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Container, Coroutine
from contextvars import Context
from typing import Any

import msgspec
from msgspec import Raw

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import CommandSpec, ToolDeclaration, ToolReply, ToolSpec, declarations_of
from dshsuite.contracts.feature import Feature
from dshsuite.contracts.messages import AnswerT, Hook, Request
from dshsuite.engine.deadline import Deadlines, Overran
from dshsuite.errors import Refusal
from dshsuite.i18n import phrase
from dshsuite.store.journal import Journal
from dshsuite.text import one_line

log = logging.getLogger(__name__)

HOOK_DEADLINE = 3
Handler = Callable[..., Awaitable[Any]]


class FeatureBus:
    """Holds what the features declare, and calls their handlers."""

    def __init__(self, journal: Journal, on_error: Callable[[BaseException], None]) -> None:
        """`on_error` is called with whatever a handler raises, before that is journalled."""
        self.agents: dict[str, Agent] = {}
        self.hooks: dict[str, type[Hook[Any]]] = {}
        self.commands: dict[str, CommandSpec] = {}
        self.tools: dict[str, ToolSpec] = {}
        self.prompts: dict[str, str] = {}
        self._on_error = on_error
        self._journal = journal
        self._deadlines = Deadlines()
        self._handlers: dict[type, list[Handler]] = defaultdict(list)
        self._command_handlers: dict[str, Handler] = {}
        self._tool_handlers: dict[str, tuple[ToolDeclaration, Handler]] = {}
        self._background: set[asyncio.Task[None]] = set()

    def add(self, feature: Feature) -> None:
        """Register the prompt, commands, tools and handlers of a feature and of its parts."""
        if feature.prompt:
            self.prompts[type(feature).__name__.lower()] = feature.prompt
        for name, function in inspect.getmembers(type(feature), inspect.iscoroutinefunction):
            method = getattr(feature, name)
            for declared in declarations_of(function):
                match declared:
                    case CommandSpec():
                        _require_unused(declared.name, self.commands)
                        self.commands[declared.name] = declared
                        self._command_handlers[declared.name] = method
                    case ToolDeclaration():
                        _require_unused(declared.name, self.tools)
                        self.tools[declared.name] = _spec_of(declared)
                        self._tool_handlers[declared.name] = (declared, method)
                    case _:
                        if declared not in self._handlers:
                            _require_unused(declared.__name__, self.hooks)
                        self.hooks[declared.__name__] = declared
                        self._handlers[declared].append(method)
        for part in feature.parts():
            self.add(part)

    def decode(self, topic: str, data: Raw) -> Hook[Any]:
        """Return the hook that the adapter sent. A name that no feature handles is journalled and refused."""
        if topic not in self.hooks:
            error = Refusal(f"No feature handles the hook {topic}.")
            self._report("adapter", error, None)
            raise error
        hook: Hook[Any] = msgspec.json.decode(data, type=self.hooks[topic])
        return hook

    async def ask(self, hook: Hook[AnswerT], agent: Agent | None = None) -> AnswerT | None:
        """Return the handlers' answer. One that fails or overruns is journalled, and the others go on."""
        answer: Any = None
        for handler in self._handlers.get(type(hook), ()):
            reply = await self._reply_of(handler, hook, agent)
            if reply is None:
                continue
            if not hook.cumulative:
                answer = reply
                break
            answer = reply if answer is None else answer + reply
        return answer  # type: ignore[no-any-return]

    async def _reply_of(self, handler: Handler, hook: Hook[Any], agent: Agent | None) -> Any:
        where = handler.__qualname__
        work = handler(agent, hook) if agent else handler(hook)
        try:
            return await self._deadlines.run(work, None if hook.waits else HOOK_DEADLINE)
        except Overran:
            text = phrase("{where} gave no answer within {seconds} s", where=where, seconds=HOOK_DEADLINE)
            self._journal.record(agent.id if agent else None, "fault", text, "error")
            if isinstance(hook, Request):
                raise Refusal(text) from None
        except Refusal as refusal:
            if hook.refusable:
                raise
            if agent is None or agent.id in self.agents:  # Any host call is refused for a closed session.
                self._report(where, refusal, agent)
        except asyncio.CancelledError as error:
            if _is_cancelled():
                raise
            self._report(where, error, agent)  # It awaited something that was cancelled.
        except Exception as error:
            self._report(where, error, agent)
            if isinstance(hook, Request):
                raise
        return None

    async def run_command(self, agent: Agent, name: str, text: str) -> str:
        reply: str = await self._command_handlers[name](agent, text.strip())
        return reply

    async def run_tool(self, agent: Agent, name: str, arguments: object) -> ToolReply:
        declared, handler = self._tool_handlers[name]
        reply = await handler(agent, declared.arguments.parse(arguments))
        return reply if isinstance(reply, ToolReply) else ToolReply(reply)

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        async def guarded() -> None:
            try:
                await work
            except Exception as error:
                self._report(getattr(work, "__qualname__", "a task"), error, None)

        task = asyncio.create_task(guarded(), context=Context())  # Not in the language of a command.
        self._background.add(task)
        task.add_done_callback(self._background.discard)

    def report_write(self, where: str, error: BaseException) -> None:
        """Journal a write that failed, unless it was the journal's own."""
        if where.startswith(Journal.__name__):
            log.error("%s failed", where, exc_info=error)
            self._on_error(error)
        else:
            self._report(where, error, None)

    def _report(self, where: str, error: BaseException, agent: Agent | None) -> None:
        log.error("%s failed", where, exc_info=error)
        self._on_error(error)
        text = phrase("{where} failed: {error}", where=where, error=one_line(repr(error)))
        self._journal.record(agent.id if agent else None, "fault", text, "error")


def _require_unused(name: str, used: Container[str]) -> None:
    """Raise if the name is taken. Commands, tools and hooks are found by name, so one would be hidden."""
    if name in used:
        raise ValueError(f"The name {name} is declared twice.")


def _is_cancelled() -> bool:
    """Return whether the current task itself is being cancelled."""
    task = asyncio.current_task()
    return task is None or task.cancelling() > 0


def _spec_of(tool: ToolDeclaration) -> ToolSpec:
    return ToolSpec(tool.name, tool.description, tool.arguments.parameters(), tool.on_demand, tool.concurrent)
