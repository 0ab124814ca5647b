"""What DSH's tools can do to files. A tool that is not named here may write anything."""

import re

from dshsuite.features.checkpoints.messages import WriteStarting

READING_TOOLS = (
    *("read", "read_image", "glob", "grep", "skill", "web_fetch", "web_search", "working_directory"),
    *("list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"),
    *("cordis_inspect_list", "cordis_inspect_query"),
    *("ask_user_question", "exit_plan_mode", "present", "todo_write", "structured_output"),
    *("create_goal", "get_goal", "update_goal"),
    *("schedule_create", "schedule_delete", "schedule_list", "schedule_update"),
    # The jobs and subagents behind these report their own calls.
    *("job_kill", "job_list", "job_output"),
    *("subagent", "subagent_fork", "list_subagent_models", "list_agents", "send_message", "interrupt_agent"),
)
FILE_TOOLS = ("write", "edit", "str_replace_editor")
"""These write only the file that they name."""

MAX_PLAIN_CHARACTERS = 2_000

_PRINTING = re.compile(
    r"\s*(cat|cd|cut|diff|echo|grep|head|ls|nl|printf|pwd|rg|tail|tr|wc|which"
    r"|git (diff|log|show|status))(\s|$)"
)
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*+["]""")
_HIDDEN_EFFECT = re.compile(r"`|\$[({']|--(out|pre)")
_UNREAD_SYNTAX = re.compile(r"""[\\<(){}#&'"]""")


def files_written(call: WriteStarting) -> list[str] | None:
    """Return the one file that the call may write, or no file. None if only a walk can tell."""
    if call.tool in FILE_TOOLS and call.path is not None:
        return [] if call.command == "view" else [call.path]
    # Without a description it goes to a persistent shell, whose folder is unknown.
    runs_here = call.arguments - {"timeoutMs"} == {"command", "description"}
    return redirect_targets(call.command) if call.tool == "bash" and runs_here else None


def redirect_targets(command: str) -> list[str] | None:
    """Return where a command that only prints sends its output, if that is at most one file. Else None."""
    if len(command) > MAX_PLAIN_CHARACTERS or _HIDDEN_EFFECT.search(command):
        return None
    bare = _QUOTED.sub("*", command).replace("2>&1", " ").replace("&&", ";")
    parts = [_PRINTING.match(part) for part in re.split(r"[;|\n]", bare) if part.strip()]
    if _UNREAD_SYNTAX.search(bare) or not all(parts):
        return None
    targets = list(set(re.findall(r">+ *([^ \n;|>]*)", bare)) - {"/dev/null"})
    stays_here = not any(part and part[1] == "cd" for part in parts)
    is_named = len(targets) == 1 and stays_here and re.fullmatch(r"[\w./-]+", targets[0])
    return targets if is_named or not targets else None
