"""The audit endpoint of the web profile. DSH authenticates its requests."""

from typing import Any

from dshsuite.contracts.declarations import on
from dshsuite.features.graded.audit import Audit
from dshsuite.features.graded.messages import AuditQuery
from dshsuite.features.graded.open_runs import RunHandlers

TASK_LENGTH = 40


class AuditEndpoint(RunHandlers):
    @on(AuditQuery)
    async def answer(self, query: AuditQuery) -> dict[str, Any]:
        runs = self.runs.store
        if query.view == "sessions":
            sessions = [
                {
                    "sid": row.session,
                    "stage": row.stage,
                    "task": row.task and row.task[:TASK_LENGTH],
                    "mtime": round(row.updated_at * 1000),
                }
                for row in runs.current_rows()
            ]
            return {"ok": True, "sessions": sessions}
        row = runs.of_session(query.sid) if query.sid else next(iter(runs.current_rows()), None)
        if row is None:
            return {"ok": False, "sid": query.sid, "reason": "no-state"}
        audit = Audit.load(runs, row, self.services.config)
        return audit.state_fields() if query.view == "state" else audit.audit_fields()
