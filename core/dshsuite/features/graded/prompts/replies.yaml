# Tool results and refusals. Every refusal is followed by the next step of its stage.

check-in-call: mark_task(level="{level}", title={title}, status="completed", evidence=[{count} entries])
next-off: "Next: work as usual. Only the user starts a graded run, with /graded TASK."
next-brainstorm: "Next: settle the open questions with the user, then call commit_star."
next-l1-edit: 'Next: set the groups with edit_plan(level="L1", items=[...]), then lock_stage(level="L1").'
next-l2-edit: 'Next: set the items with edit_plan(level="L2", groups=[...]), then lock_stage(level="L2").'
next-review: "Next: end your turn. The user answers with /graded approve or /graded reject WHY."
next-develop: "Next: do and verify the current work, then call {call}."
next-final: "Next: carry out the final check, then call {call}."
next-finished: "Next: report to the user. Only they can reopen work, with /graded reopen TITLE."

as-is: "{text}"
wrong-stage: "{tool} is not accepted at stage {stage}."
plan-approved: >-
  The approved plan is locked. If it has to change, tell the user why; /graded amend WHY opens it for a fresh approval.
short-purpose: The purpose needs at least {least} characters.
echoed-purpose: The purpose repeats the task. Say in your own words what the result is for.
wrong-list: edit_plan at {level} takes its entries in `{field}` alone.
no-groups: The plan needs at least one group.
no-items: Group {title} needs at least one item.
too-many: A plan holds at most {limit} {what}; this one has {count}. Split the task into several runs.
bad-title: Every title needs one line of text.
repeated-title: The title {title} is used twice. Titles are unique across the whole plan.
no-spec: "{title} needs a spec."
no-criteria: "{title} needs at least one criterion in `accept`."
other-groups: "Give each locked group exactly once: {titles}."
locked-terms: The `{field}` of group {title} is locked. Leave it out.
unchanged: This is the plan that the user sent back. Apply their feedback first, or ask what they want changed.
no-such-node: The plan has no {level} titled {title}. Titles match exactly.
not-current: "{title} is not the current work, and the plan is worked in order."
already-done: "{title} is completed already."
final-too-soon: The final check comes after every group is closed out.
final-status: The final check can only be completed. To go back, mark the item at fault as pending.
evidence: |-
  Completing takes one evidence entry per criterion, in order: {count} needed, {given} given.
  {criteria}
final-criteria: They are the six points of the final check.
going-in-circles: >-
  {title} has been reopened {count} times. Pause and tell the user what keeps going wrong; they can reopen it.
not-redteam: "{title} has no red-team gate."
no-issues: A reject needs at least one issue.
own-pass: >-
  Your own pass does not count. When you check the work in, the engine has a fresh reviewer judge it.
needs-verdict: >-
  {title} has no standing pass after {rounds} red-team rounds. Attack the work, then record the result with
  redteam_verdict(level="{level}", title={title}, verdict="pass" or "reject").
needs-user: |-
  {title} waits for the user's verdict.
  Next: show them your evidence and end your turn. They answer with /graded pass or /graded fail WHY.
check-missing: The check `{command}` has not been run.
check-failed: |-
  The check `{command}` exited with {exit_code}. Fix the work; the check itself is locked. Its output ends:
  {output}
check-timeout: |-
  The check `{command}` ran out of time and was stopped. Its output ends:
  {output}
check-blocked: |-
  The check `{command}` could not be run. If you cannot remove the cause, tell the user.
  {output}
check-flagged: |-
  The check `{command}` passes, but these changes may have weakened it:
  {flags}
attempted: |-
  Your rounds were spent, so another agent has worked on the files. Read them again before you edit. Its report:
  {report}
no-report: It did not finish ({reason}).
halted: |-
  The run waits for the user ({reason}).
  Next: tell them how things stand, and end your turn.
final-failed: |-
  The final check failed, which reopens {titles}.
  {failure}
overtaken: The user changed the run while this check-in was being verified.
no-review: The reviewer gave no verdict ({reason}). Check in again, or ask the user for /graded pass.
rejected: |-
  The reviewer rejected {title} in round {round}:
  {issues}

reviewer-label: "red team: {title}"
attempt-label: "strong attempt: {title}"
self-started: "[self-started] {purpose}"
star: |-
  North Star: {purpose}
  {requirements} requirements, {non_goals} non-goals, {assumptions} assumptions. Mode: {mode}.
mode-is-users: The user set the mode to {mode}, and it stays.
many-concepts: "{title} holds {count} concepts; more than {limit} suggests two items."
counts: "{groups} groups, {items} items."
groups-locked: "{groups} groups are locked."
marked: "#L2 {title}: {status}. Group {group}: {done} of {total} items done."
group-marked: "#L1 {title}: {status}."
check-passed: The check `{command}` exited with 0.
verdict: "Round {round} on {title}: {verdict}, by {by}."
revised: "{title} is now done as {do}. Its criteria and `verify` stand."
finished: "The run is finished. {count} checks were run again, and all passed. Of its items: {proofs}."
