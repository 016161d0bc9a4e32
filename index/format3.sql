-- From format 2 to format 3; schema.sql says what the columns mean.
--
-- A hook may be the one to run this, so no statement reads the rows of history.

CREATE TABLE session_gaps (session_id TEXT PRIMARY KEY, until INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE forgotten_talk (session_id TEXT NOT NULL, kind TEXT NOT NULL, time INTEGER NOT NULL, PRIMARY KEY (session_id, kind, time)) WITHOUT ROWID;
CREATE TABLE sync_key (seed BLOB NOT NULL);
INSERT INTO sync_key VALUES (randomblob(32));
CREATE TABLE sync_remotes (
  project      TEXT NOT NULL,
  url          TEXT NOT NULL,
  name         TEXT NOT NULL,
  folder       TEXT NOT NULL,
  proof_url    TEXT NOT NULL,
  level        TEXT NOT NULL,
  auto         INTEGER NOT NULL,
  synced       INTEGER NOT NULL,
  member       TEXT NOT NULL,
  tip          TEXT NOT NULL,
  sequence     INTEGER NOT NULL,
  proof        TEXT NOT NULL,
  dirty        TEXT NOT NULL,
  stale        INTEGER NOT NULL,
  needs_scrub  INTEGER NOT NULL,
  forgot       TEXT NOT NULL,
  PRIMARY KEY (project, url)
);
CREATE TABLE sync_members (
  project  TEXT NOT NULL,
  member   TEXT NOT NULL,
  url      TEXT NOT NULL,
  key      TEXT NOT NULL,
  sequence INTEGER NOT NULL,
  name     TEXT NOT NULL,
  author   TEXT NOT NULL,
  level    TEXT NOT NULL,
  tip      TEXT NOT NULL,
  read     INTEGER NOT NULL,
  has_rows INTEGER NOT NULL,
  shadowed INTEGER NOT NULL,
  apart    INTEGER NOT NULL,
  newer    INTEGER NOT NULL,
  PRIMARY KEY (project, member, url)
) WITHOUT ROWID;
CREATE TABLE offered_pins (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE transcripts (
  key        TEXT PRIMARY KEY,
  session_id TEXT NOT NULL,
  client     TEXT NOT NULL,
  version    INTEGER NOT NULL,
  cursor     TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE transcript_records (key TEXT PRIMARY KEY, session_id TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE transcript_prompts (key TEXT PRIMARY KEY, time INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE fetched_pages (key TEXT PRIMARY KEY, first_row TEXT NOT NULL, details TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE guide_cursors (key TEXT PRIMARY KEY, cursor TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE handoffs (key TEXT PRIMARY KEY, earlier_session TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE scheduled_prompts (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE pin_choices (key TEXT PRIMARY KEY, pinned INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE forgotten_periods (key TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER NOT NULL);
CREATE TABLE counters (name TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
ALTER TABLE bookmarks RENAME TO format2_bookmarks;
ALTER TABLE work ADD COLUMN postponed INTEGER NOT NULL DEFAULT 0;
CREATE TABLE session_reach (
  session_id   TEXT NOT NULL,
  clone        TEXT NOT NULL,
  rows_version TEXT NOT NULL,
  refs         TEXT NOT NULL,
  reach        BLOB NOT NULL,
  PRIMARY KEY (session_id, clone)
);
CREATE TABLE reach_refs (refs TEXT PRIMARY KEY, tips TEXT NOT NULL);
-- Format 2 did not list every session.
INSERT INTO counters VALUES ('sessions unlisted', 1);
CREATE INDEX sessions_named ON sessions (title_rank, title) WHERE title_rank = 2;
CREATE TABLE usage (
  key              TEXT PRIMARY KEY,
  row_key          TEXT NOT NULL,
  project          TEXT NOT NULL,
  session_id       TEXT NOT NULL,
  time             INTEGER NOT NULL,
  branch           TEXT NOT NULL,
  client           TEXT NOT NULL,
  model            TEXT NOT NULL,
  input            INTEGER NOT NULL,
  cache_write      INTEGER NOT NULL,
  cache_write_hour INTEGER NOT NULL,
  cache_read       INTEGER NOT NULL,
  output           INTEGER NOT NULL,
  cut              INTEGER NOT NULL
);
CREATE INDEX usage_by_row ON usage (row_key);
CREATE INDEX usage_by_session ON usage (session_id);
