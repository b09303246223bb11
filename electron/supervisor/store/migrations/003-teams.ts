export const teams = `
ALTER TABLE agents ADD COLUMN stoppedByUser INTEGER NOT NULL DEFAULT 0;

CREATE TABLE teams (
  sessionId TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  revision  INTEGER NOT NULL
) STRICT;

CREATE TABLE tasks (
  sessionId   TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  id          TEXT NOT NULL,
  subject     TEXT NOT NULL,
  description TEXT NOT NULL,
  activeForm  TEXT,
  status      TEXT NOT NULL,
  owner       TEXT,
  blockedBy   TEXT NOT NULL,
  metadata    TEXT NOT NULL,
  updatedAt   INTEGER NOT NULL,
  PRIMARY KEY (sessionId, id)
) STRICT;

-- The record of who said what to whom. Delivery goes through the mail table.
CREATE TABLE teamMessages (
  id          INTEGER PRIMARY KEY,
  sessionId   TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  senderId    TEXT,
  recipientId TEXT NOT NULL,
  text        TEXT NOT NULL,
  at          INTEGER NOT NULL
) STRICT;
CREATE INDEX teamMessagesBySession ON teamMessages (sessionId);
`
