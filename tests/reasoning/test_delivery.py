"""Every gate of `delivery_check` can be passed, and can be failed."""

import pytest

from dshsuite.features.reasoning.delivery import SAMPLE_BYTES, Delivery, check_delivery

RAN = {"label": "tests", "kind": "run", "result": "3 passed"}
SEEN = {"label": "page", "kind": "page", "target": "out", "reviewed": True}


def failures(folder, content=b"text", items=(RAN,), **more):
    (folder / "out").write_bytes(content)
    delivery = Delivery.parse({"file": "out", "evidence": {"items": items}} | more)
    return [check.name for check in check_delivery(delivery, folder) if not check.passed]


@pytest.mark.parametrize(
    ("content", "failed"),
    [
        (b"a" * (SAMPLE_BYTES - 1) + "中".encode(), []),
        (b"\x89PNG\r\n\x1a\n\0\0", []),
        (b"%PDF-1.7\n%\xe2\xe3", []),
        (b"", ["file-nonempty"]),
        ("中文".encode("gbk"), ["encoding-utf8"]),
        ("text".encode("utf-16"), ["encoding-utf8"]),
    ],
    ids=["split", "png", "pdf", "empty", "gbk", "utf-16"],
)
def test_content(tmp_path, content, failed):
    assert failures(tmp_path, content) == failed


@pytest.mark.parametrize(
    ("items", "more", "passes"),
    [
        ([], {}, False),
        ([SEEN], {"url": "the preview"}, True),
        ([RAN], {"url": "the preview"}, False),
        ([SEEN | {"reviewed": False}], {}, False),
        ([SEEN | {"target": "absent"}], {}, False),
        ([RAN], {"requireSmoke": True}, True),
        ([SEEN], {"requireSmoke": True}, False),
        ([RAN | {"result": " "}], {}, False),
        ([RAN | {"kind": "numeric", "result": 0}], {}, True),
        ([RAN | {"kind": "numeric"}], {}, False),
        ([RAN | {"kind": "external"}], {}, True),
    ],
)
def test_evidence(tmp_path, items, more, passes):
    assert failures(tmp_path, items=items, **more) == ([] if passes else ["delivery-evidence"])


def test_a_file_outside_the_workspace_is_absent(tmp_path):
    workspace = tmp_path / "work"
    workspace.mkdir()
    (tmp_path / "other").write_text("text")
    (workspace / "link").symlink_to(tmp_path / "other")
    for name in ("../other", str(tmp_path / "other"), "link", "."):
        assert "file-exists" in failures(workspace, file=name)
