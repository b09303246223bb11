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
`
