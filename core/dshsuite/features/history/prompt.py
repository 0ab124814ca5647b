"""What the model would be sent, at each point of a log."""

from itertools import chain
from typing import Literal

from dshsuite.features.history.items import Item

Change = Literal["compaction", "tools", "prompt"]


class Prompt:
    """The items in the order in which a model reads them: system text, tools, messages."""

    def __init__(self) -> None:
        self.takes_late_tools = False
        """The route reads a tool that is added later at that point of the history, which keeps its cache."""
        self._system = [Item("system", "", is_open_ended=True)]
        """It stands for the system text and the tools until the log gives either."""
        self._system_node: int | None = None
        self._tools: dict[str, Item] = {}
        self._late_tools: set[Item] = set()
        self._nodes: dict[int, list[Item]] = {}
        self._messages: list[Item] = []
        self._sent: list[Item] = []
        self._sent_tools: list[Item] = []
        self._changes: set[Change] = set()

    def set_system(self, items: list[Item]) -> None:
        self._system = items
        self._changes.add("prompt")

    def set_tools(self, tools: dict[str, Item], *, starts_series: bool) -> None:
        if starts_series or not set(self._tools.values()) <= set(tools.values()):
            self._move_late_tools_up()
        self._tools = tools

    def add_late_tools(self, seq: int, names: list[str]) -> None:
        tools = [self._tools[name] for name in names if name in self._tools]
        self._late_tools.update(tools)
        self.append(seq, tools)

    def append(self, seq: int, items: list[Item]) -> None:
        if self._system_node is None and not self._nodes and items and items[0].kind == "system":
            self._system_node, self._system = seq, items
        else:
            self._nodes[seq] = items
            self._messages += items

    def replace(self, first: int, last: int, seq: int, items: list[Item], change: Change) -> None:
        """Put `items` in the place of the messages from `first` to `last`."""
        if first == last == self._system_node:
            self._system_node = seq
            self.set_system(items)
            return
        order, nodes = list(self._nodes), list(self._nodes.items())
        start = order.index(first) if first in self._nodes else 0
        nodes[start : order.index(last) + 1] = [(seq, items)]
        self._use(dict(nodes))
        self._changes.add(change)

    def remove_images(self, seq: int, count: int) -> None:
        """Take out the first images of a message, as DSH does when a request holds too many."""
        images = [item for item in self._nodes[seq] if item.is_image][:count]
        self.replace(seq, seq, seq, [item for item in self._nodes[seq] if item not in images], "compaction")

    def items(self, last: int | None = None) -> list[Item]:
        """Return the whole prompt, or its start up to the message `last`."""
        if not self.takes_late_tools:
            self._move_late_tools_up()
        messages = self._messages
        if last in self._nodes:
            kept = list(self._nodes.values())[: list(self._nodes).index(last) + 1]
            messages = list(chain.from_iterable(kept))
        return [*self._system, *self._early_tools(), *messages]

    def send(self, items: list[Item]) -> tuple[int, list[Item], frozenset[Change]]:
        """Return how many items of the last request lead this one, what follows them, and what changed."""
        before, self._sent = self._sent, items
        tools_before, self._sent_tools = self._sent_tools, self._early_tools()
        changes, self._changes = self._changes, set()
        if items[: len(before)] == before:
            return len(before), items[len(before) :], frozenset()
        if tools_before != self._sent_tools:
            changes.add("tools")
        pairs = enumerate(zip(before, items, strict=False))
        kept = next((at for at, (old, new) in pairs if old is not new), len(items))
        return kept, items[kept:], frozenset(changes)

    def _early_tools(self) -> list[Item]:
        return [tool for tool in self._tools.values() if tool not in self._late_tools]

    def _move_late_tools_up(self) -> None:
        late, self._late_tools = self._late_tools, set()
        if late:
            self._use({seq: [item for item in node if item not in late] for seq, node in self._nodes.items()})

    def _use(self, nodes: dict[int, list[Item]]) -> None:
        self._nodes, self._messages = nodes, list(chain.from_iterable(nodes.values()))
