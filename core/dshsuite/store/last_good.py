"""The last valid text of each settings file, which stays in force while the file is broken."""

from dshsuite.store.database import Schema, Tables


class LastGood(Tables):
    schema = Schema("last_good", ("CREATE TABLE last_good (file TEXT PRIMARY KEY, text TEXT NOT NULL)",))

    def recall(self, file: str) -> str:
        return self.db.value("SELECT text FROM last_good WHERE file = ?", file) or ""

    def remember(self, file: str, text: str) -> None:
        if self.recall(file) != text:
            self.db.execute("REPLACE INTO last_good VALUES (?, ?)", file, text)
