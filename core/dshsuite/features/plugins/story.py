"""A model writes a plugin. Its first version is approved, and its second waits for the user."""

from dshsuite.demo.script import Say, call
from dshsuite.demo.stage import Stage
from dshsuite.features.plugins import api as plugins


def play(stage: Stage) -> None:
    session = stage.open("Write a greeting plugin", "plugins", {"README.md": "# Our DSH plugins\n"})
    stage.dsh.command(session, "/dev on")
    lines = [
        call("dev_scaffold_plugin", dir="greeter", name="greeter"),
        call("dev_inject_plugin", dir="greeter"),
        call("greeter_greet", who="Ada"),
        call("read", file_path="greeter/tool.js"),
        call(
            "edit",
            file_path="greeter/tool.js",
            old_string="`Hello, ${who}.`",
            new_string='`Good ${new Date().getHours() < 12 ? "morning" : "day"}, ${who}.`',
        ),
        call("dev_reload_package", packageName="greeter"),
        call("greeter_greet", who="Ada"),
        Say("The plugin is loaded, and its tool answers."),
    ]
    stage.act(session, "Write a plugin that greets by the time of day, and try it.", lines, pace=0.5)
    while stage.pause(0.5):
        for proposal in plugins.overview(stage.control).proposals:
            if proposal.session == session:
                plugins.decide(stage.control, proposal.id, approved=True)
                return
