"""Reads the context of a word, to tell whether it is negated, asks for work or describes a fault."""

import re

CONTEXT_CHARACTERS = 40
"""How many characters before a word are read."""

_NEGATION = re.compile(
    r"""
    (?: (?:(?<!why\ )\bnot|n't|\bdont|\bcannot|\bnever|\bno|\bwithout|\bavoid|\binstead\ of|\brather\ than)
        (?:\ +(?:need|want|have|try|you|to|ever|even|just|any|a))* (?:\ +\w+\ +n?or)? \ +
      | (?:不要|不用|不必|不需要|不是|无需|无法|不能|無需|無法|没有?|沒有?|避免|勿
          |(?<![特分区區类類级級个個识識])[别別])
        [你去再先做]?
    )\Z
    """,
    re.VERBOSE,
)
_ASKING = re.compile(
    r"""
    (?: \b(?: please|pls|let'?s|help(?:\ me|\ us)?(?:\ to)?|how\ (?:to|(?:do|can|should)\ (?:i|we))
            | (?:can|could|would|will)\ you | (?:you|we)\ (?:should|must)
            | (?:need|want|like|have)(?:\ you)?\ to | (?:need|want|start)\ an?
          )\ +
      | (?:请|請|帮我|幫我|帮忙|幫忙|给我|給我|麻烦|麻煩|我想要?|我要|需要|如何|怎么|怎麼)
        [^，。；！？看查\n]{0,10}
    )\Z
    """,
    re.VERBOSE,
)
_CLAUSE_START = re.compile(
    r"""
    (?: (?:\A|[.,;:!?\n，。；：！？、]) (?:[\s*\d.)-]|(?:now|just|also|first|so)\ )*
        (?:(?:using|with|in|使?用)\ *[a-z0-9+\#]+\ *)?
      | \b(?:and|then)\ + | (?:然后|然後|并且?|並且?|再|先)
    )\Z
    """,
    re.VERBOSE,
)
_NEW_THING = re.compile(r"\ +(?:an?|the|me|us|some|new|my|our|another)\b|[一两兩]?[个個份套款]")
_ENDS_IN_ARTICLE = re.compile(r"(?: an?|[个個])\Z")
_ALSO_A_NAME = re.compile(r"build|create|generate|add|write|创建|生成|构建|上线|添加|新增|創建|構建|上線")
_CLAUSE_END = re.compile(r"[.,;:!?\n，。；：！？]|\b(?:that|which|for|with|to|so)\b|的(?!时候|時候)|\Z")
_OCCASION = re.compile(
    r"\b(?:when|whenever|after|while|since|every time) (?:i|we|they|users?)(?: \w+ to)? \Z"
)
_CONTRAST = re.compile(r"(?:\bbut\b|但|可是|结果|結果)[^.,;，。；\n]{0,12}\Z")
_DEMONSTRATIVE = re.compile(r"(?:[这這那][个個些]?|该|該|我的|我们的|我們的|现有的?|現有的?)[a-z ]{0,12}\Z")

FAILURE = re.compile(
    r"""
      \b(?:doesn'?t|does\ not|won't|will\ not|didn't|did\ not|can'?t|cannot|couldn't|unable\ to|no\ longer)\ +
        (?!matter|need|have|be\b|wait|decide|remember|know|care|want|mean|think|you\b|we\b)[a-z]+
    | \b(?:(?:is|are)n't|not|stopped)\ (?!going|using|looking|asking|trying|planning|\w*thing)[a-z]+ing\b
    | \b[a-z]+(?:error|exception)\b
    | (?:\b(?:gets?|getting|got|gives?|giving|returns?|returning)(?:\ an?)?\ |(?:报|報|返回)\ ?)[45]0\d\b
    | [\u3400-\u9fff](?<![对對了差巴])不(?:起来|起來|出来|出來|进去|進去|[了开開上通动動到过過])(?![解的])
    | (?:无法|無法)[\u3400-\u9fff]{2}
    """,
    re.VERBOSE,
)
"""Matches a report that something does not work, with any verb: "won't start", "跑不起来"."""


def is_negated(word: re.Match[str]) -> bool:
    return _is_preceded_by(_NEGATION, word)


def exists_already(noun: re.Match[str]) -> bool:
    """Whether the noun follows a word like "this", as in "这个脚本", or starts its clause."""
    return _is_preceded_by(_DEMONSTRATIVE, noun) or _is_preceded_by(_CLAUSE_START, noun)


def only_says_when(verb: re.Match[str]) -> bool:
    """Whether the verb only says when something happens, as in "when I try to create an order"."""
    return _is_preceded_by(_OCCASION, verb)


def is_failed_attempt(symptom: re.Match[str]) -> bool:
    """Whether the symptom is the result of an attempt, as in "but it crashes"."""
    return _is_preceded_by(_CONTRAST, symptom)


def is_request(verb: re.Match[str], faults: list[int]) -> bool:
    """Whether the verb asks for work, unlike in "users create orders" or "create order is broken".

    `faults` are the positions of the symptoms in the text.
    """
    if _is_preceded_by(_ASKING, verb):
        return True
    if verb[0].endswith("ing"):
        return False
    if _ENDS_IN_ARTICLE.search(verb[0]) and not verb[0].isascii():
        return True
    if not _is_preceded_by(_CLAUSE_START, verb):
        return False
    if _NEW_THING.match(verb.string, verb.end()) or not _ALSO_A_NAME.fullmatch(verb[0]):
        return True
    clause = _CLAUSE_END.search(verb.string, verb.end())
    assert clause is not None
    return not any(verb.end() <= place < clause.start() for place in faults)


def _is_preceded_by(pattern: re.Pattern[str], word: re.Match[str]) -> bool:
    return bool(pattern.search(word.string, max(0, word.start() - CONTEXT_CHARACTERS), word.start()))
