"""The router's texts for the model, and the classifier's built-in words."""

from functools import cache
from pathlib import Path

from dshsuite.datafiles import Texts, load_yaml

TEXTS = Texts(Path(__file__).with_name("texts.yaml"))


@cache
def word_lists() -> dict[str, list[str]]:
    return load_yaml(Path(__file__).with_name("words.yaml"), dict[str, list[str]])
