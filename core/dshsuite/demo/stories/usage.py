"""A session that changes tier, and a fork of it that pays only for its own calls."""

from dshsuite.demo.script import Say, call
from dshsuite.demo.stage import Stage

ORDERS = "id,region,total\n" + "".join(
    f"{number},{('north', 'south', 'west')[number % 3]},{number * 37 % 500}\n" for number in range(1, 900)
)


def play(stage: Stage) -> None:
    session = stage.open("Summarise the orders", "reports", {"orders.csv": ORDERS})
    stage.dsh.command(session, "/tier strong")
    reading = [call("read", file_path="orders.csv"), Say("There are 899 orders in three regions.")]
    stage.act(session, "What is in orders.csv?", reading, pace=0.5)
    if not stage.until_idle(session):
        return
    stage.dsh.command(session, "/tier cheap")
    searches = [call("grep", pattern=f",{region},49") for region in ("north", "south", "west")]
    stage.act(
        session, "List the largest orders by region.", [*searches, Say("These are the largest.")], pace=1
    )
    if stage.until_idle(session):
        fork = stage.dsh.rpc("session/fork", request={"sessionId": session})["sessionId"]
        stage.dsh.rpc("session/rename", request={"sessionId": fork, "title": "Orders as a table"})
        stage.act(fork, "Give the same as a table instead.", [Say("Here they are as a table.")], pace=1)
