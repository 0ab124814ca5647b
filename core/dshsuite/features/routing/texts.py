"""Everything that routing says to a model."""

from pathlib import Path

from dshsuite.datafiles import Texts

TEXTS = Texts(Path(__file__).with_name("texts.yaml"))
