const ADD_TO_SPEND = `
  INSERT INTO spend
  SELECT at, sessionId, model, agentType, isPriced, billing, source, project,
    requests, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, knownCostUsd
  FROM requestSpend WHERE id = new.id
  ON CONFLICT DO UPDATE SET
    requests = requests + excluded.requests,
    inputTokens = inputTokens + excluded.inputTokens,
    outputTokens = outputTokens + excluded.outputTokens,
    cacheReadTokens = cacheReadTokens + excluded.cacheReadTokens,
    cacheWriteTokens = cacheWriteTokens + excluded.cacheWriteTokens,
    knownCostUsd = knownCostUsd + excluded.knownCostUsd;`

const WITH_COPIES = 'SELECT sessionId FROM requests JOIN agents ON agents.id = agentId WHERE isCopy'

const LAST_ACTIVE = '(SELECT coalesce(max(updatedAt), 0) FROM agents WHERE sessionId = filings.sessionId)'
const NOTE_END = `WHEN new.phase NOT IN ('active', 'waiting') BEGIN
  UPDATE filings SET endedAt = ${LAST_ACTIVE} WHERE sessionId = new.sessionId;
END`

/** Counts a session into the live view or out of it, unless another try of its group stands for it there. */
const countLive = (id: string, change: string): string => `
  UPDATE archiveState SET liveTotal = liveTotal + ${change} WHERE NOT EXISTS (
    SELECT 1 FROM sessions own CROSS JOIN sessions other USING (tryGroup) CROSS JOIN filings ON sessionId = other.id
    WHERE own.id = ${id} AND other.id != own.id AND NOT archived);`

const SUMS = [
  'requests',
  'inputTokens',
  'outputTokens',
  'cacheReadTokens',
  'cacheWriteTokens',
  'knownCostUsd',
]
const eachSum = (sql: (column: string) => string): string => SUMS.map(sql).join(', ')
const addToOwnSpend = (row: 'old' | 'new', rowCount: number, change: (column: string) => string): string => `
  WHEN ${row}.source = 'treeline' BEGIN
    INSERT INTO ownSpend VALUES (${row}.at, ${row}.model, ${row}.isPriced, ${row}.billing, ${rowCount}, ${eachSum(change)})
    ON CONFLICT DO UPDATE SET rowCount = rowCount + ${rowCount}, ${eachSum((sum) => `${sum} = ${sum} + excluded.${sum}`)};
  END`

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

-- A row is one billed part of a request, and the parts of one request share a key. Earlier rows have none.
ALTER TABLE requests ADD COLUMN key TEXT;
ALTER TABLE requests ADD COLUMN part INTEGER NOT NULL DEFAULT 0;
ALTER TABLE requests ADD COLUMN cacheWrite1hTokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE requests ADD COLUMN webSearches INTEGER NOT NULL DEFAULT 0;
ALTER TABLE requests ADD COLUMN isFast INTEGER NOT NULL DEFAULT 0;
ALTER TABLE requests ADD COLUMN isUsOnly INTEGER NOT NULL DEFAULT 0;
ALTER TABLE requests ADD COLUMN agentType TEXT;
ALTER TABLE requests ADD COLUMN share TEXT;
-- It is counted in another session, so it is left out of spend.
ALTER TABLE requests ADD COLUMN isCopy INTEGER NOT NULL DEFAULT 0;
-- "priced" from its tokens, "reported" by an outside agent, or on a subscription's "plan".
ALTER TABLE requests ADD COLUMN billing TEXT NOT NULL DEFAULT 'priced';
CREATE INDEX requestsByKey ON requests (key, agentId);
CREATE INDEX unpricedRequests ON requests (model) WHERE costUsd IS NULL;

-- The billing joins the key of spend, which takes a new table.
CREATE TABLE earlierSpend AS SELECT * FROM spend;
DROP TABLE spend;
CREATE TABLE spend (
  at               INTEGER NOT NULL,
  sessionId        TEXT NOT NULL,
  model            TEXT NOT NULL,
  agentType        TEXT NOT NULL,
  isPriced         INTEGER NOT NULL,
  billing          TEXT NOT NULL,
  source           TEXT NOT NULL,
  project          TEXT NOT NULL,
  requests         INTEGER NOT NULL,
  inputTokens      INTEGER NOT NULL,
  outputTokens     INTEGER NOT NULL,
  cacheReadTokens  INTEGER NOT NULL,
  cacheWriteTokens INTEGER NOT NULL,
  knownCostUsd     REAL NOT NULL,
  PRIMARY KEY (at, sessionId, model, agentType, isPriced, billing)
) STRICT, WITHOUT ROWID;
INSERT INTO spend
  SELECT at, sessionId, model, agentType, isPriced, 'priced', source, project,
    requests, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, knownCostUsd
  FROM earlierSpend;
DROP TABLE earlierSpend;
CREATE INDEX spendBySession ON spend (sessionId);
CREATE INDEX unpricedSpend ON spend (model) WHERE NOT isPriced;

-- Each request as a row of spend. A worktree counts toward the project that holds it.
CREATE VIEW requestSpend AS
  SELECT requests.id, requests.endedAt - requests.endedAt % 900000 at, agents.sessionId, requests.model,
    coalesce(agentType, type) agentType, costUsd IS NOT NULL isPriced, billing, source,
    substr(project, 1, instr(replace(project, char(92), '/') || '/.claude/worktrees/', '/.claude/worktrees/') - 1) project,
    part = 0 requests, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, coalesce(costUsd, 0) knownCostUsd
  FROM requests JOIN agents ON agents.id = agentId
    JOIN filings ON filings.sessionId = agents.sessionId JOIN sessions ON sessions.id = agents.sessionId
  WHERE NOT isCopy;
DROP TRIGGER addRequestToSpend;
CREATE TRIGGER addRequestToSpend AFTER INSERT ON requests BEGIN ${ADD_TO_SPEND} END;
CREATE TRIGGER addFormerCopyToSpend AFTER UPDATE OF isCopy ON requests WHEN old.isCopy BEGIN ${ADD_TO_SPEND} END;

-- Format 4 counted a request again in each fork and export. With no key, it is known by its time and its tokens.
CREATE INDEX requestsByStart ON requests (startedAt) WHERE key IS NULL OR isCopy;
UPDATE requests SET isCopy = 1 WHERE id IN (
  SELECT id FROM (
    SELECT requests.id, agents.sessionId, sourceId, first_value(agents.sessionId) OVER (
      PARTITION BY startedAt, requests.model, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens
      ORDER BY imported ->> 'forkedFrom' IS NOT NULL, requests.id) madeIn
    FROM requests JOIN agents ON agents.id = agentId
      JOIN filings ON filings.sessionId = agents.sessionId JOIN sessions ON sessions.id = agents.sessionId
    WHERE source != 'treeline')
  WHERE sessionId != madeIn OR sourceId IN (SELECT sessionId FROM spend WHERE source = 'treeline'));
DELETE FROM spend WHERE sessionId IN (${WITH_COPIES});
INSERT INTO spend
  SELECT at, sessionId, model, agentType, isPriced, billing, source, project, sum(requests),
    sum(inputTokens), sum(outputTokens), sum(cacheReadTokens), sum(cacheWriteTokens), sum(knownCostUsd)
  FROM requestSpend WHERE sessionId IN (${WITH_COPIES}) GROUP BY at, sessionId, model, agentType, isPriced;

-- How large a deleted session's files were, so that watching brings it back only if they grow.
CREATE TABLE deletedImports (
  sessionId TEXT PRIMARY KEY,
  bytes     INTEGER NOT NULL
) STRICT;

CREATE TRIGGER beforeDeletingImport BEFORE DELETE ON sessions WHEN old.source != 'treeline' BEGIN
  INSERT OR REPLACE INTO deletedImports
    SELECT sessionId, coalesce(body ->> 'bytes', 0) FROM importCursors WHERE sessionId = old.id;
END;

CREATE TABLE keyWorkspaces (digest TEXT PRIMARY KEY, workspace TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE retryAfters (digest TEXT PRIMARY KEY, cause TEXT NOT NULL, until INTEGER NOT NULL) STRICT, WITHOUT ROWID;

-- The changes to repositories that have started, and are neither finished nor undone yet.
CREATE TABLE gitOperations (
  id        INTEGER PRIMARY KEY,
  startedAt INTEGER NOT NULL,
  body      TEXT NOT NULL
) STRICT;
CREATE INDEX agentsByWorktree ON agents (worktree ->> 'path') WHERE worktree != 'null';
-- A removed worktree is known by an id. Those who shared one were given the same outcome.
UPDATE agents SET worktree = json_set(worktree, '$.id', '' || coalesce(worktree ->> 'outcome', id))
WHERE worktree ->> 'removed';

-- The merge queue. A position is never used twice, so it also tells an entry from the one that replaced it.
CREATE TABLE merges (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  agentId  TEXT NOT NULL UNIQUE REFERENCES agents ON DELETE CASCADE,
  body     TEXT NOT NULL
) STRICT;
-- The last check of a worktree's work by itself.
CREATE TABLE checks (agentId TEXT PRIMARY KEY REFERENCES agents ON DELETE CASCADE, body TEXT NOT NULL) STRICT;
-- The checkouts that hooks and checks run in, until they are removed.
CREATE TABLE scratchCheckouts (path TEXT PRIMARY KEY, mainCheckout TEXT NOT NULL) STRICT;

-- The branch that an agent's work was pushed to, and its pull request as last seen.
CREATE TABLE pulls (
  agentId   TEXT PRIMARY KEY REFERENCES agents ON DELETE CASCADE,
  sessionId TEXT NOT NULL,
  body      TEXT NOT NULL
) STRICT;
CREATE INDEX pullsBySession ON pulls (sessionId);

-- The limits in the settings, as JSON, when the budgets last went by them.
ALTER TABLE spendingState ADD COLUMN limits TEXT;
-- These do not hold the sum that they offer. Their sessions ask again as they resume.
UPDATE items SET status = 'cancelled', resolvedAt = unixepoch() * 1000
WHERE kind = 'budget' AND status = 'open' AND input ->> 'limit' != 'api';

-- Items get a type, which is finer than their kind, and their reason as a code.
ALTER TABLE items ADD COLUMN type TEXT NOT NULL DEFAULT '';
ALTER TABLE items ADD COLUMN why TEXT NOT NULL DEFAULT '';
UPDATE items SET
  why = json_object('code', 'text', 'values', json_object('text', reason)),
  type = CASE
    WHEN kind = 'budget' THEN iif(input ->> 'limit' = 'api', 'pause', 'limit')
    WHEN kind = 'question' AND callId = '' THEN 'idle-team'
    ELSE kind END;
UPDATE items SET input = json_set(input, '$.tasks', input ->> '$.questions[0].options[0].description')
WHERE type = 'idle-team';

-- A user's message whose agent was stopped first. It waits for them to send it again or withdraw it.
ALTER TABLE mail ADD COLUMN unsent INTEGER NOT NULL DEFAULT 0;

-- The main checkout of the repository that the session works in. Null where it was not recorded.
ALTER TABLE sessions ADD COLUMN repository TEXT;

-- What runs a session, and what that can do: "all", or a table in which a missing capability is false.
ALTER TABLE sessions ADD COLUMN runtime TEXT NOT NULL DEFAULT 'treeline';
ALTER TABLE sessions ADD COLUMN capabilities TEXT NOT NULL DEFAULT '"all"';
UPDATE sessions SET runtime = 'imported', capabilities = '{}' WHERE source != 'treeline';
-- A runtime's own id for an agent.
ALTER TABLE agents ADD COLUMN outsideId TEXT;

-- Every such id of a session. It outlives the session, as its spend does, so that no import counts that again.
CREATE TABLE outsideSessions (outsideId TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TRIGGER noteOutsideSession AFTER UPDATE OF outsideId ON agents WHEN new.outsideId IS NOT NULL BEGIN
  INSERT OR IGNORE INTO outsideSessions VALUES (new.outsideId);
END;
-- The models, modes and commands that a session's outside agent last offered.
CREATE TABLE offers (
  sessionId TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
  body      TEXT NOT NULL
) STRICT;
-- The limits of the subscription that each runtime last ran on.
CREATE TABLE plans (runtime TEXT PRIMARY KEY, limits TEXT NOT NULL) STRICT;

-- Why an agent failed or was stopped, as a code. Earlier rows get it where format 4 translated the result.
ALTER TABLE agents ADD COLUMN why TEXT NOT NULL DEFAULT 'null';
UPDATE agents SET why = json_object('code', column2) FROM (VALUES
  ('Interrupted by the user.', 'stop.interrupted'),
  ('Stopped by the agent above it.', 'stop.byParent'),
  ('Stopped by the user.', 'stop.byUser'),
  ('Stopped at its budget.', 'stop.atBudget')
) WHERE phase = 'stopped' AND result = column1;

-- Several tries at one task.
ALTER TABLE sessions ADD COLUMN tryGroup TEXT;
ALTER TABLE sessions ADD COLUMN tryNumber INTEGER;
CREATE INDEX sessionsByTryGroup ON sessions (tryGroup) WHERE tryGroup IS NOT NULL;

-- What each worktree conflicts with, and who was told.
CREATE TABLE conflicts (agentId TEXT PRIMARY KEY REFERENCES agents ON DELETE CASCADE, body TEXT NOT NULL) STRICT;
-- The other machines. "lastSeen" is the overview of one that is not connected.
CREATE TABLE machines (
  name        TEXT PRIMARY KEY,
  destination TEXT NOT NULL,
  command     TEXT NOT NULL,
  lastSeen    TEXT NOT NULL DEFAULT 'null'
) STRICT;

-- Where an item's command runs once it is allowed: inside the sandbox or outside.
ALTER TABLE items ADD COLUMN sandbox TEXT;

-- The deleted sessions whose text may still lie in a file.
CREATE TABLE erasures (sessionId TEXT PRIMARY KEY) STRICT;
-- A session's entries and requests can be too many for one transaction, so they no longer go with their agent.
-- Dropping a foreign key in the schema's text is SQLite's own way, and spares copying the tables.
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = replace(sql, ' REFERENCES agents ON DELETE CASCADE', '')
WHERE type = 'table' AND name IN ('entries', 'requests');
PRAGMA writable_schema = RESET;
-- Erasing merges the index in short steps. Its own merging of deleted rows takes long ones.
INSERT INTO search (search, rank) VALUES ('deletemerge', 0), ('usermerge', 16);
-- The agents whose entries and requests are still to be deleted.
CREATE TABLE deletedAgents (id TEXT PRIMARY KEY, wasImported INTEGER NOT NULL) STRICT;
CREATE TRIGGER beforeDeletingAgents BEFORE DELETE ON sessions BEGIN
  INSERT INTO deletedAgents SELECT id, old.source != 'treeline' FROM agents WHERE sessionId = old.id;
END;

-- The last entry of an agent's that a report to its parent has covered.
CREATE TABLE reported (
  agentId TEXT PRIMARY KEY REFERENCES agents ON DELETE CASCADE,
  seq     INTEGER NOT NULL
) STRICT;

-- When a session's folders were read. Those with an anchor in a transcript are its checkpoints.
CREATE TABLE moments (
  id        TEXT PRIMARY KEY,
  sessionId TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  at        INTEGER NOT NULL,
  author    TEXT NOT NULL,
  anchor    TEXT NOT NULL
) STRICT;
CREATE INDEX momentsBySession ON moments (sessionId);
CREATE TABLE folderStates (
  momentId TEXT NOT NULL REFERENCES moments ON DELETE CASCADE,
  folder   TEXT NOT NULL,
  vault    TEXT NOT NULL,
  snapshot TEXT NOT NULL,
  fault    TEXT NOT NULL,
  PRIMARY KEY (momentId, folder)
) STRICT, WITHOUT ROWID;
-- The rewinds whose files are not all written yet.
CREATE TABLE restorations (
  momentId  TEXT PRIMARY KEY REFERENCES moments ON DELETE CASCADE,
  sessionId TEXT NOT NULL,
  folders   TEXT NOT NULL
) STRICT;
-- The folders that hold the ignored files of removed worktrees. A row outlasts its session, until the folder is gone.
CREATE TABLE setAside (folder TEXT NOT NULL, sessionId TEXT NOT NULL) STRICT;
-- The vaults in which the files of a deleted session may still lie.
CREATE TABLE unprunedVaults (id INTEGER PRIMARY KEY, vault TEXT NOT NULL) STRICT;
CREATE TRIGGER beforeDeletingCheckpoints BEFORE DELETE ON sessions BEGIN
  INSERT INTO unprunedVaults (vault)
    SELECT DISTINCT vault FROM moments JOIN folderStates ON momentId = moments.id WHERE sessionId = old.id;
END;

-- The live view is read in pages, by when each session's last agent ended.
ALTER TABLE filings ADD COLUMN endedAt INTEGER NOT NULL DEFAULT 0;
UPDATE filings SET endedAt = ${LAST_ACTIVE};
CREATE TRIGGER noteEndedAgent AFTER INSERT ON agents ${NOTE_END};
CREATE TRIGGER noteAgentsEnd AFTER UPDATE OF phase, updatedAt ON agents ${NOTE_END};
CREATE INDEX liveSessionsByEnd ON filings (endedAt, sessionId) WHERE archived = 0;
CREATE INDEX pinnedSessions ON filings (sessionId) WHERE pinned;
CREATE INDEX unfinishedAgents ON agents (sessionId) WHERE phase IN ('active', 'waiting') OR (kind = 'lead' AND phase = 'failed');
CREATE INDEX worktreesOnDisk ON agents (sessionId) WHERE NOT worktree ->> 'removed';
CREATE INDEX unmerged ON merges (agentId) WHERE body ->> 'state' != 'merged';
CREATE INDEX openPulls ON pulls (sessionId) WHERE body ->> '$.pull.state' = 'open';

-- The size of the live view, where the tries of a group count as one.
ALTER TABLE archiveState ADD COLUMN liveTotal INTEGER NOT NULL DEFAULT 0;
UPDATE archiveState SET liveTotal = (SELECT count(*) FROM filings WHERE NOT archived);
CREATE TRIGGER countNewSession AFTER INSERT ON filings BEGIN ${countLive('new.sessionId', '1')} END;
CREATE TRIGGER countArchivedSession AFTER UPDATE OF archived ON filings BEGIN
  ${countLive('new.sessionId', 'old.archived - new.archived')}
END;
CREATE TRIGGER countDeletedSession BEFORE DELETE ON sessions
  WHEN NOT (SELECT archived FROM filings WHERE sessionId = old.id) BEGIN ${countLive('old.id', '-1')} END;

-- The spend of Treeline's own sessions taken together, so that a day has few rows however many sessions ran.
CREATE TABLE ownSpend (
  at               INTEGER NOT NULL,
  model            TEXT NOT NULL,
  isPriced         INTEGER NOT NULL,
  billing          TEXT NOT NULL,
  -- How many rows of spend it sums. None is left once their model has been given a price.
  rowCount         INTEGER NOT NULL,
  requests         INTEGER NOT NULL,
  inputTokens      INTEGER NOT NULL,
  outputTokens     INTEGER NOT NULL,
  cacheReadTokens  INTEGER NOT NULL,
  cacheWriteTokens INTEGER NOT NULL,
  knownCostUsd     REAL NOT NULL,
  PRIMARY KEY (at, model, isPriced, billing)
) STRICT, WITHOUT ROWID;
INSERT INTO ownSpend SELECT at, model, isPriced, billing, count(*), ${eachSum((sum) => `sum(${sum})`)}
  FROM spend WHERE source = 'treeline' GROUP BY 1, 2, 3, 4;
CREATE TRIGGER sumNewSpend AFTER INSERT ON spend ${addToOwnSpend('new', 1, (sum) => `new.${sum}`)};
CREATE TRIGGER sumChangedSpend AFTER UPDATE ON spend ${addToOwnSpend('new', 0, (sum) => `new.${sum} - old.${sum}`)};
CREATE TRIGGER sumDeletedSpend AFTER DELETE ON spend ${addToOwnSpend('old', -1, (sum) => `-old.${sum}`)};

-- Open items offered a wildcard for commands that an argument can make harmful. They now offer the exact command.
UPDATE items SET grants = json_insert(
  (SELECT json_group_array(value) FROM json_each(grants) WHERE value NOT GLOB 'Bash(*'),
  '$[#]',
  'Bash(' || replace(replace(replace(replace(trim(input ->> 'command', char(9, 10, 13, 32)),
    '\\', '\\\\'), '*', '\\*'), '(', '\\('), ')', '\\)') || ')')
WHERE status = 'open' AND tool = 'Bash' AND EXISTS (SELECT 1 FROM json_each(grants) WHERE value GLOB 'Bash(* [*])');
`
