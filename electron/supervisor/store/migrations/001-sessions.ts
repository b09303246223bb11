// Columns are named like the fields of the records that they hold, so a row needs no renaming.
export const sessions = `
CREATE TABLE sessions (
  id        TEXT PRIMARY KEY,
  leadId    TEXT NOT NULL,
  title     TEXT NOT NULL,
  cwd       TEXT NOT NULL,
  options   TEXT NOT NULL,
  env       TEXT NOT NULL,
  grants    TEXT NOT NULL,
  budgetUsd REAL,
  source    TEXT NOT NULL,
  sourceId  TEXT,
  createdAt INTEGER NOT NULL
) STRICT;

CREATE TABLE agents (
  id             TEXT PRIMARY KEY,
  sessionId      TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  parentId       TEXT REFERENCES agents,
  callId         TEXT,
  retryOf        TEXT REFERENCES agents,
  depth          INTEGER NOT NULL,
  kind           TEXT NOT NULL,
  type           TEXT NOT NULL,
  name           TEXT,
  description    TEXT NOT NULL,
  color          TEXT,
  model          TEXT NOT NULL,
  effort         TEXT,
  permissionMode TEXT,
  modeBeforePlan TEXT,
  background     INTEGER NOT NULL,
  cwd            TEXT NOT NULL,
  worktree       TEXT NOT NULL,
  phase          TEXT NOT NULL,
  result         TEXT,
  usage          TEXT NOT NULL,
  contextTokens  INTEGER NOT NULL,
  createdAt      INTEGER NOT NULL,
  updatedAt      INTEGER NOT NULL,
  endedAt        INTEGER
) STRICT;
CREATE INDEX agentsBySession ON agents (sessionId);
CREATE INDEX agentsByParent ON agents (parentId);
CREATE INDEX activeAgents ON agents (phase) WHERE phase = 'active';

-- Apart from agents, whose rows are rewritten at every turn.
CREATE TABLE briefs (
  agentId TEXT PRIMARY KEY REFERENCES agents ON DELETE CASCADE,
  body    TEXT NOT NULL
) STRICT;

-- Who is to be told if the process that runs their background commands ends.
CREATE TABLE commandOwners (
  agentId TEXT PRIMARY KEY REFERENCES agents ON DELETE CASCADE
) STRICT;

CREATE TABLE entries (
  id      INTEGER PRIMARY KEY,
  agentId TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
  seq     INTEGER NOT NULL,
  at      INTEGER NOT NULL,
  body    TEXT NOT NULL,
  UNIQUE (agentId, seq)
) STRICT;

CREATE TABLE items (
  id         TEXT PRIMARY KEY,
  kind       TEXT NOT NULL,
  status     TEXT NOT NULL,
  sessionId  TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  agentId    TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
  callId     TEXT NOT NULL,
  tool       TEXT NOT NULL,
  input      TEXT NOT NULL,
  reason     TEXT NOT NULL,
  cause      TEXT,
  diff       TEXT,
  grants     TEXT NOT NULL,
  reply      TEXT,
  createdAt  INTEGER NOT NULL,
  resolvedAt INTEGER
) STRICT;
CREATE INDEX itemsBySession ON items (sessionId, kind);
CREATE INDEX itemsByAgent ON items (agentId);
CREATE INDEX openItems ON items (sessionId) WHERE status = 'open';

CREATE TABLE openCalls (
  agentId   TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
  id        TEXT NOT NULL,
  name      TEXT NOT NULL,
  input     TEXT NOT NULL,
  startedAt INTEGER,
  itemId    TEXT REFERENCES items,
  childId   TEXT REFERENCES agents,
  PRIMARY KEY (agentId, id)
) STRICT;

CREATE TABLE mail (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  agentId TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
  body    TEXT NOT NULL,
  dueAt   INTEGER
) STRICT;
CREATE INDEX mailByAgent ON mail (agentId);

CREATE TABLE requests (
  id               INTEGER PRIMARY KEY,
  agentId          TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
  model            TEXT NOT NULL,
  inputTokens      INTEGER NOT NULL,
  outputTokens     INTEGER NOT NULL,
  cacheReadTokens  INTEGER NOT NULL,
  cacheWriteTokens INTEGER NOT NULL,
  costUsd          REAL,
  startedAt        INTEGER NOT NULL,
  endedAt          INTEGER NOT NULL
) STRICT;
CREATE INDEX requestsByAgent ON requests (agentId);

CREATE TABLE commands (
  id     TEXT PRIMARY KEY,
  result TEXT NOT NULL,
  at     INTEGER NOT NULL
) STRICT;

CREATE TABLE trustedFolders (
  path TEXT PRIMARY KEY
) STRICT;
`
