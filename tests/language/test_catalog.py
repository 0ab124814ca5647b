"""The Chinese catalog is whole, and the locale chooses it."""

import pytest

from dshsuite.i18n import CHINESE_CATALOG, _, locale_language, phrase, speaking
from scripts import translate

REMEDY = (
    f"Run `python scripts/translate.py`, fill in each empty msgstr in "
    f"{translate.PO_FILE.relative_to(translate.ROOT).as_posix()}, run it again, and commit the .po and .mo."
)


def test_every_message_is_translated_with_its_placeholders_and_compiled():
    catalog = translate.updated_catalog()
    if faults := list(translate.faults(catalog)):
        pytest.fail("\n".join([REMEDY, *faults]), pytrace=False)
    if translate.compiled(catalog) != CHINESE_CATALOG.read_bytes():
        pytest.fail("The .mo file is out of date. Run `python scripts/translate.py`.", pytrace=False)


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ("LANG=zh_CN.UTF-8", "zh"),
        ("LANG=zh_SG.GBK", "zh"),
        ("LANG=zh-Hans-CN", "zh"),
        ("LANG=zh", "zh"),
        ("LANG=zh_TW.UTF-8", "en"),
        ("LANG=de_DE.UTF-8", "en"),
        ("LANG=en_US.UTF-8 LC_MESSAGES=zh_CN.UTF-8", "zh"),
        ("LANG=zh_CN.UTF-8 LC_ALL=", "zh"),
        ("LANG=zh_CN.UTF-8 LANGUAGE=zh_CN LC_ALL=C", "en"),
        ("LANG=zh_CN.UTF-8 LANGUAGE=en_US:zh_CN", "en"),
        ("LANG=zh_TW.UTF-8 LANGUAGE=zh_TW:zh_CN", "zh"),
    ],
)
def test_the_locale_chooses(monkeypatch, variables, language):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(name, raising=False)
    for assignment in variables.split():
        monkeypatch.setenv(*assignment.split("="))
    assert locale_language() == language


def test_a_stored_phrase_is_read_in_the_language_of_the_reader():
    with speaking("zh"):
        error = ValueError(phrase("{path} is not a folder.", path="{x}"))
        stored = phrase("{name} was not loaded: {error}", name="a", error=error)
        assert str(stored) == "a 未能加载：{x} 不是目录。"
        assert _("") == ""
    assert str(stored) == "a was not loaded: {x} is not a folder."
