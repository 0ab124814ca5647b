"""What a session asks of the user (an approval, a plan review or questions), and parsers for the answers."""

import json
from collections.abc import Sequence
from typing import Any, Literal

from dshsuite.contracts.messages import Record
from dshsuite.errors import Refusal, UsageError
from dshsuite.i18n import Phrase, _, ngettext, phrase
from dshsuite.text import one_line


class Option(Record, frozen=True):
    label: str
    description: str | None = None


class Intent(Record, frozen=True):
    """Marks a question as a request for approval."""

    approve: str
    """The label of the option that says yes."""


class Question(Record, frozen=True):
    id: str
    question: str
    detail: str | None = None
    options: tuple[Option, ...] = ()
    multi_select: bool = False
    intent: Intent | None = None


class Choice(Record, frozen=True, omit_defaults=True):
    """The answer to one question, in DSH's shape."""

    id: str
    selected: tuple[str, ...]
    custom: str | None = None


class Ask(Record, frozen=True):
    id: str
    kind: Literal["approval", "plan", "question"]
    questions: tuple[Question, ...]
    """An approval and a plan review are one question each, with an intent."""

    @property
    def summary(self) -> Phrase:
        first = self.questions[0]
        if self.kind == "plan":
            return phrase("a plan awaits your review")
        if self.kind == "approval":
            return phrase("needs approval: {text}", text=one_line(first.detail or first.question, 80))
        return phrase("asks: {text}", text=one_line(first.question, 80))


def approval(ask: str, tool: str, reason: str | None, arguments: Any) -> Ask:
    """Return the ask for a tool call's approval. It shows every argument in full."""
    fields = arguments if isinstance(arguments, dict) else {}
    lines = (
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in fields.items()
    )
    allow = _("Allow once")
    text = _("Allow {tool}? {reason}", tool=tool, reason=reason or "").strip()
    options = (Option(_("Reject")), Option(allow))
    return Ask(ask, "approval", (Question(ask, text, "\n".join(lines), options, intent=Intent(allow)),))


def ask_from_questions(ask: str, questions: tuple[Question, ...]) -> Ask:
    return Ask(ask, "plan" if len(questions) == 1 and questions[0].intent else "question", questions)


def approves(question: Question, choice: Choice) -> bool:
    return question.intent is not None and choice == Choice(question.id, (question.intent.approve,))


def approval_choice(ask: Ask, *, approve: bool, why: str = "") -> Choice:
    """Return the choice that approves or rejects a tool call or a plan."""
    question = ask.questions[0]
    if ask.kind == "question" or question.intent is None:
        raise Refusal(_("This is a question, not a request for approval. Use /answer."))
    if approve:
        return Choice(question.id, (question.intent.approve,))
    refusals = [option.label for option in question.options if option.label != question.intent.approve]
    return Choice(question.id, tuple(refusals[:1]), why or None)


def parse_answers(ask: Ask, text: str) -> tuple[Choice, ...]:
    """Parse one answer for each question. Several are separated by `|`."""
    count = len(ask.questions)
    parts = [part.strip() for part in (text.split("|") if count > 1 else [text])]
    if len(parts) != count or not all(parts):
        raise UsageError(
            ngettext("Give {count} answer.", "Give {count} answers, with | between them.", count)
        )
    choices = tuple(map(_parse_choice, ask.questions, parts))
    if ask.kind == "approval" and choices[0].custom:
        raise UsageError(_("An approval takes /approve or /reject."))
    return choices


def _parse_choice(question: Question, text: str) -> Choice:
    """Match options by label or number. Any other text is a custom answer."""
    labels = [option.label for option in question.options]
    names = {str(number): label for number, label in enumerate(labels, 1)}
    names |= {label.casefold(): label for label in labels}
    whole = text.casefold()
    words = [word.strip() for word in whole.split(",")]
    if whole in names:
        return Choice(question.id, (names[whole],))
    if question.multi_select and all(word in names for word in words):
        return Choice(question.id, tuple(dict.fromkeys(names[word] for word in words)))
    return Choice(question.id, (), text)


def describe(ask: Ask) -> str:
    lines = []
    for question in ask.questions:
        lines += [question.question, *([question.detail] if question.detail else [])]
        for number, option in enumerate(question.options, 1):
            lines.append(" - ".join(filter(None, (f"  {number}. {option.label}", option.description))))
    return "\n".join(lines)


def describe_choices(choices: Sequence[Choice]) -> str:
    return " | ".join(", ".join(filter(None, (*choice.selected, choice.custom))) for choice in choices)
