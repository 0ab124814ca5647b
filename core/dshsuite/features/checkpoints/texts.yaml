restored: |-
  The user has taken back changes from {scope}. These paths are as they were before those changes:
  {paths}
  Read a file again before you rely on it or edit it. Do not repeat these changes unless the user asks for them.
undone: |-
  The user has undone their last restore. These paths are as they were before it:
  {paths}
  Read a file again before you rely on it or edit it.
scope:
  session: this session
  turn: turn {turn} of this session
path:
  delete: "- {path} (deleted)"
  recreate: "- {path} (back again)"
  revert: "- {path}"
  more: "- and {count} more"
remark: |-
  About this change to {path}:

  {fence}diff
  {hunk}
  {fence}

  {text}
cut: "… and {count} more lines"
