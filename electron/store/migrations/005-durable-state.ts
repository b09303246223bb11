export const durableState = `
-- A session is unread from when its lead finishes or fails until the user has seen it, or it goes on.
ALTER TABLE filings ADD COLUMN unread INTEGER NOT NULL DEFAULT 0;
CREATE TRIGGER markUnread AFTER UPDATE OF phase ON agents WHEN new.kind = 'lead' AND new.phase != old.phase BEGIN
  UPDATE filings SET unread = new.phase IN ('completed', 'failed') AND NOT archived WHERE sessionId = new.sessionId;
END;

-- When an agent's request was held back, for the timeline.
CREATE TABLE holds (
  agentId  TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
  activity TEXT NOT NULL,
  start    INTEGER NOT NULL,
  end      INTEGER NOT NULL
) STRICT;
CREATE INDEX holdsByAgent ON holds (agentId);

-- Null for a member's reply to the user.
ALTER TABLE teamMessages ALTER COLUMN recipientId DROP NOT NULL;
-- The members whose present turn has read a message of the user's.
CREATE TABLE owedReplies (
  agentId  TEXT PRIMARY KEY REFERENCES agents ON DELETE CASCADE,
  hasBegun INTEGER NOT NULL
) STRICT;

-- How to recognise the variables of a session's environment, whose values are not stored.
CREATE TABLE fingerprints (
  sessionId TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  body      TEXT NOT NULL
) STRICT;
`
