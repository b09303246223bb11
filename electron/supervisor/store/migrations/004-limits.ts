const QUARTER_HOUR_MS = 15 * 60 * 1000

/** Adds the requests that meet the condition to `spend`. A worktree counts toward the project that holds it. */
const addToSpend = (condition: string): string => String.raw`
  INSERT INTO spend
  SELECT endedAt - endedAt % ${QUARTER_HOUR_MS}, sessionId, model, type, costUsd IS NOT NULL, source,
    substr(project, 1, instr(replace(project, '\', '/') || '/.claude/worktrees/', '/.claude/worktrees/') - 1),
    1, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, coalesce(costUsd, 0)
  FROM (SELECT requests.*, sessionId, type FROM requests JOIN agents ON agents.id = agentId WHERE ${condition})
    JOIN filings USING (sessionId) JOIN sessions ON sessions.id = sessionId
  WHERE true
  ON CONFLICT DO UPDATE SET
    requests = requests + 1,
    inputTokens = inputTokens + excluded.inputTokens,
    outputTokens = outputTokens + excluded.outputTokens,
    cacheReadTokens = cacheReadTokens + excluded.cacheReadTokens,
    cacheWriteTokens = cacheWriteTokens + excluded.cacheWriteTokens,
    knownCostUsd = knownCostUsd + excluded.knownCostUsd;`

export const limits = `
-- Null until the user has raised the default.
ALTER TABLE sessions ADD COLUMN agentLimit INTEGER;

CREATE TABLE spendingState (
  paused         INTEGER NOT NULL,
  -- The daily budget as the user raised it, which holds for the day that starts at raisedDay.
  raisedDay      INTEGER,
  raisedDailyUsd REAL
) STRICT;
INSERT INTO spendingState VALUES (0, NULL, NULL);

-- Requests, added up by the quarter hour, since midnight falls on one in every time zone.
-- A row outlives its session: deleting one does not give the day's budget back.
CREATE TABLE spend (
  at               INTEGER NOT NULL,
  sessionId        TEXT NOT NULL,
  model            TEXT NOT NULL,
  agentType        TEXT NOT NULL,
  isPriced         INTEGER NOT NULL,
  source           TEXT NOT NULL,
  project          TEXT NOT NULL,
  requests         INTEGER NOT NULL,
  inputTokens      INTEGER NOT NULL,
  outputTokens     INTEGER NOT NULL,
  cacheReadTokens  INTEGER NOT NULL,
  cacheWriteTokens INTEGER NOT NULL,
  knownCostUsd     REAL NOT NULL,
  PRIMARY KEY (at, sessionId, model, agentType, isPriced)
) STRICT, WITHOUT ROWID;
CREATE INDEX spendBySession ON spend (sessionId);

${addToSpend('true')}
CREATE TRIGGER addRequestToSpend AFTER INSERT ON requests BEGIN ${addToSpend('requests.id = new.id')} END;

-- An imported session can be imported again, and would then count twice.
CREATE TRIGGER forgetImportedSpend AFTER DELETE ON sessions WHEN old.source != 'treeline' BEGIN
  DELETE FROM spend WHERE sessionId = old.id;
END;

-- Who chose a subagent's model and effort.
CREATE TABLE choosers (
  agentId TEXT PRIMARY KEY REFERENCES agents ON DELETE CASCADE,
  model   TEXT NOT NULL,
  effort  TEXT NOT NULL
) STRICT;
`
