"""What DSH's tools can do to files. A tool that is not named here may write anything."""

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


def is_reading(call: WriteStarting) -> bool:
    return call.tool == "str_replace_editor" and call.command == "view"
