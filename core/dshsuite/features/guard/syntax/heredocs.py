"""Parses bash with its here-documents lifted out, as the grammar misreads many of them."""

import re
from functools import cache
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from dshsuite.features.guard.syntax.shell import TooLarge

HERE_STRING = "\ue000"
"""`<<< word` becomes a redirect from this character and the word."""
HERE_DOCUMENT = "\ue001"
"""`<<END` becomes a redirect from this character and the number of the document."""

MAX_DOCUMENTS = 100
MAX_EXPANSIONS = 5_000
"""The grammar takes quadratic time over those in one document."""

_OPERATOR = re.compile(
    rb"""<<<[ \t]*|<>|<<(?P<dash>-?)[ \t]*(?P<end>(?:'[^'\n]*'|"[^"\n]*"|[^\s;&|<>()'"`])+)"""
)
_EXTENDED_GLOB = re.compile(
    rb"""(?<=[\w./*-])[@!+?*]\([^\s()$`'"<>;&]+\)|(?<=[\w-] )[@!+?*]\([^\s()$`'"<>;&]+\)"""
)
_REST_OF_LINE = re.compile(rb"""(?:[ \t]\#[^\n]*|'[^']*'|"(?:\\.|[^"\\])*+"|\\.|[^\n])*+\n?""", re.DOTALL)


class Document(NamedTuple):
    text: str
    expands: bool


class Parsed(NamedTuple):
    source: bytes
    root: Node
    documents: list[Document]


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def parse(script: str) -> Parsed:
    if script.count("$") > MAX_EXPANSIONS:
        raise TooLarge
    source, position = script.encode(errors="replace"), 0
    documents: list[Document] = []
    for _ in range(MAX_DOCUMENTS + 1):
        root = _parser().parse(source).root_node
        found = next(
            (each for each in _OPERATOR.finditer(source, position) if _is_redirect(root, each)), None
        )
        if found is None:
            if root.has_error:  # The grammar lacks `@(a|b)` and its kin. A `*` matches all that they do.
                source = _EXTENDED_GLOB.sub(b"*", source)
                root = _parser().parse(source).root_node
            return Parsed(source, root, documents)
        position = found.start()
        if found["end"]:
            source = source[:position] + _lift(source, found, documents)
        else:
            plain = b">>" if found[0] == b"<>" else f"<{HERE_STRING}".encode()
            source = source[:position] + plain + source[found.end() :]
    raise TooLarge


def _is_redirect(root: Node, operator: re.Match[bytes]) -> bool:
    """Whether the operator is a redirect, and not part of a string, a comment or arithmetic."""
    token = root.descendant_for_byte_range(operator.start(), operator.start() + 1)
    return bool(
        token
        and token.parent
        and token.type in ("<", "<<", "<<-", "<<<")
        and token.parent.type.endswith(("_redirect", "ERROR"))
    )


def _lift(source: bytes, operator: re.Match[bytes], documents: list[Document]) -> bytes:
    """The source from the operator on, less the document, which joins `documents`."""
    word = operator["end"].translate(None, b"'\"\\")
    line = _REST_OF_LINE.match(source, operator.end())
    assert line  # The pattern matches the empty string.
    indent = rb"\t*" if operator["dash"] else b""
    end = re.compile(rb"^%b%b$\n?|\Z" % (indent, re.escape(word)), re.MULTILINE).search(source, line.end())
    assert end
    redirect = f"<{HERE_DOCUMENT}{len(documents)} ".encode()
    documents.append(Document(source[line.end() : end.start()].decode(), expands=word == operator["end"]))
    return redirect + line[0] + source[end.end() :]
