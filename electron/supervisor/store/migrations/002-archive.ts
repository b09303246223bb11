export const archive = `
CREATE TABLE filings (
  sessionId  TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  project    TEXT NOT NULL,
  pinned     INTEGER NOT NULL DEFAULT 0,
  archived   INTEGER NOT NULL DEFAULT 0,
  watched    INTEGER NOT NULL DEFAULT 0,
  imported   TEXT NOT NULL DEFAULT 'null',
  -- When it was last imported or restored. Its age counts from then, if that is later than its last activity.
  filedAt    INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX liveSessions ON filings (sessionId) WHERE archived = 0;

INSERT INTO filings (sessionId, project) SELECT id, coalesce(options ->> 'cwd', cwd) FROM sessions;
CREATE TRIGGER fileNewSession AFTER INSERT ON sessions BEGIN
  INSERT INTO filings (sessionId, project) VALUES (new.id, coalesce(new.options ->> 'cwd', new.cwd));
END;

-- These let the list sort and filter without reading agents' rows, which hold whole reports.
CREATE INDEX agentsByActivity ON agents (sessionId, updatedAt);
CREATE INDEX agentsByTraits ON agents (sessionId, kind, phase, type, model);
-- Without it, deleting an agent would scan all the others.
CREATE INDEX retries ON agents (retryOf) WHERE retryOf IS NOT NULL;

-- How far each imported session's files have been read.
CREATE TABLE importCursors (
  sessionId TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  body      TEXT NOT NULL
) STRICT;

-- A row per entry, under the entry's id. Its text is folded and split into terms before it gets here.
CREATE VIRTUAL TABLE search USING fts5(terms, content = '', contentless_delete = 1, tokenize = 'ascii');
-- Short transactions leave many small segments. Merging more of them at a time rewrites each less often.
INSERT INTO search (search, rank) VALUES ('automerge', 16), ('crisismerge', 64), ('hashsize', 8388608);

CREATE TABLE archiveState (
  -- Every entry up to this id is in the search index.
  indexedUpTo   INTEGER NOT NULL,
  watchedFolder TEXT
) STRICT;
INSERT INTO archiveState VALUES (0, NULL);
`
