"""The texts that the model reads."""

from pathlib import Path

from dshsuite.datafiles import Texts

TEXTS = Texts(Path(__file__).with_name("texts.yaml"))
