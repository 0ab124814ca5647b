"""Recognises a reply that says that the tests pass."""

import re

_SENTENCE_END = re.compile(r"[.!;](?:\s|$)|[\n。！；]")
_CLAIM = re.compile(
    r"\b(?:tests?|checks?|specs?|suite|build|CI|everything|all)\b[^,]{0,40}?"
    r"\b(?:pass(?:es|ed|ing)?|green|succe(?:eds?|eded|ssful(?:ly)?)|works|OK)\b"
    r"|(?:测试|检查|构建|用例|全部).{0,10}(?:通过|成功)|全绿",
    re.IGNORECASE,
)
_NO_FAILURES = re.compile(r"\b(?:0|no|zero|without) (?:\w+ )?(?:fail|error)\w*", re.IGNORECASE)
_DOUBT = re.compile(
    r"\b(?:not|no|never|cannot|if|once|until|unless|whether|should|would|could|except|but|fail\w*|"
    r"to (?:make|get))\b|n['’]t\b|[?？不未没]|失败|如果",
    re.IGNORECASE,
)


def claims_success(reply: str) -> bool:
    sentences = _SENTENCE_END.split(_NO_FAILURES.sub("", reply))
    return any(_CLAIM.search(sentence) and not _DOUBT.search(sentence) for sentence in sentences)
