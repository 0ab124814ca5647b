from dshsuite.datafiles import Texts


def test_texts_are_read_on_first_use_and_found_by_their_dotted_key(tmp_path):
    texts = Texts(tmp_path / "texts.yaml")
    (tmp_path / "texts.yaml").write_text("plain: '{a}'\ngap:\n  seen: '[{key} 行]'\n", encoding="utf-8")
    assert texts["plain"] == "{a}"
    assert texts.fill("gap.seen", key="{3}") == "[{3} 行]"
