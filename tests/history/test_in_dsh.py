"""`why` against the scripted model's own cache and bill, in the real DSH."""

import base64
import random
import struct
import zlib
from pathlib import Path

import pytest

from dshsuite.demo.script import Fail, Say, bash, call, think
from dshsuite.pricing.prices import Overrides, Prices
from tests.history.truth import misplaced_share, true_costs
from tests.support import FLASH, PRO, eventually

DEEPSEEK = "deepseek-official"
FILES = {
    "code.py": Path(__file__).read_text("utf-8"),
    "notes.md": "这份文件说明缓存的用法，以及怎样省钱。\n" * 150,
    "table.csv": "".join(f"{row},{row * row},{row * 7.31:.2f}\n" for row in range(700)),
}


def noise_png(side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rows = b"".join(b"\0" + random.Random(row).randbytes(3 * side) for row in range(side))
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, b"IDAT" + zlib.compress(rows), b"IEND")))


def read(path):
    return call("read", file_path=path)


class Story:
    """Plays turns in one session, and keeps each billed request with its charge and its reply."""

    def __init__(self, web, session):
        self.web, self.model, self.session, self.replies = web, web.sandbox.model, session, []

    def turn(self, *steps, blocks=()):
        number = len(self.replies)
        ending = Say(f"Turn {number} is done. " * 12, thinking=f"Checking turn {number} over. " * 40)
        steps = [
            think(f"Step {number + at} needs thought. " * (10 + 30 * at)) + step
            for at, step in enumerate(steps)
        ]
        self.replies += [*steps, ending]
        self.model.script(*steps, ending, session=self.session)
        self.web.run(self.session, f"Task {number}: do it well.", *blocks)

    def pick(self, model, effort):
        route = {"provider": DEEPSEEK, "model": model, "reasoningEffort": effort}
        self.web.rpc("session/selectModel", request={"sessionId": self.session, **route})

    def compact(self):
        self.replies.append(None)
        assert self.web.command(self.session, "/compact")["kind"] == "success"

    def truth(self, skipped=0):
        requests = self.model.of(self.session)[skipped:]
        charges = [charge for charge in self.model.bill if charge.session == self.session]
        prices = Prices(Overrides())
        times = {id(charge): request.at for request, charge in zip(requests, charges, strict=True)}
        exchanges = zip(requests, charges, self.replies, strict=True)
        return true_costs(exchanges, lambda charge: prices.rates(DEEPSEEK, charge.model, times[id(charge)]))


@pytest.fixture
def story(web, tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, "utf-8")
    (tmp_path / "noise.png").write_bytes(noise_png(50))
    story = Story(web, web.create(tmp_path))
    yield story
    story.pick(FLASH, "high")  # DSH keeps a pick as the default for new sessions.


def explained(cli, story):
    """Return the session's `why`, once its log holds every call, and check that it adds up to `usage`."""

    def complete():
        found = cli("why", story.session, "--json").json
        return found["calls"] == len(story.replies) and found

    found = eventually(complete)
    billed = {row["session"]: row["cost"] for row in cli("usage", "--by", "session", "--json").json["rows"]}
    sums = found["parts"].values(), found["charges"].values(), [item["cost"] for item in found["items"]]
    assert [sum(each) for each in sums] == pytest.approx([found["cost"]] * 3, rel=1e-12)
    assert found["cost"] == pytest.approx(billed[story.session], abs=1e-9)
    return found


def test_money_goes_to_the_items_that_caused_it(story, cli):
    image = {"type": "image", "mediaType": "image/png", "data": base64.b64encode(noise_png(30)).decode()}
    story.model.outages[FLASH] = Fail(429, headers={"retry-after-ms": "1"})
    story.web.prompt(story.session, "Begin.")
    eventually(lambda: story.model.of(story.session))
    story.web.cancel(story.session)
    story.web.wait(story.session)
    story.model.outages.clear()
    refused = len(story.model.of(story.session))
    story.turn(
        read("code.py") + read("notes.md") + read("table.csv"),
        call("read_image", file_path="noise.png") + bash("seq 900"),
        call("write", file_path="new.py", content='print("你好")\n' * 200),
    )
    story.web.command(story.session, "/plan")  # On flash, a new prompt and new tools keep the cache.
    story.turn(bash("seq 5000 5400") + call("grep", pattern="story"), blocks=[image])

    found = explained(cli, story)
    assert misplaced_share(found["items"], story.truth(refused)) < 0.02
    assert found["cache_breaks"] == []
    assert [file["path"] for file in found["files"][:2]] == ["new.py", "table.csv"]
    last = found["requests"][-1]
    assert sum(found["context"].values()) == pytest.approx(last["prompt"] + last["output"], rel=0.01)


def test_each_planted_break_is_found_with_its_cause_and_no_other(story, web, cli):
    session, planted = story.session, []

    def breaks(cause, plant):
        plant()
        story.turn()
        planted.append(cause)

    story.turn(read("code.py") + read("table.csv"), read("notes.md"))
    breaks("ours", lambda: web.command(session, "/tier strong"))
    breaks("effort", lambda: story.pick(PRO, "low"))
    story.turn()
    breaks("prompt", lambda: web.command(session, "/plan"))
    breaks("unexplained", story.model.cache.clear)
    breaks("model", lambda: story.pick(FLASH, "max"))
    breaks("compaction", story.compact)
    story.turn(read("code.py"))

    eventually(lambda: explained(cli, story)["cache_breaks"][0]["cause"] == "ours")
    found = explained(cli, story)
    assert [each["cause"] for each in found["cache_breaks"]] == planted
    assert misplaced_share(found["items"], story.truth()) < 0.02

    fork = Story(web, web.rpc("session/fork", request={"sessionId": session})["sessionId"])
    fork.turn(read("notes.md"))
    forked = explained(cli, fork)
    assert forked["cache_breaks"] == []
    assert ("result", "read code.py", 0) in [
        (i["kind"], i["subject"], round(i["cost"], 3)) for i in forked["items"]
    ]
