-- From format 1 to format 2; schema.sql says what the columns mean.
--
-- A hook may be the one to run this, so no statement reads the rows of history:
-- only the far smaller record of git work is indexed. lookups.go does the rest in steps.

ALTER TABLE projects ADD looked_up INTEGER NOT NULL DEFAULT 0;
ALTER TABLE observations ADD client TEXT NOT NULL DEFAULT '';
ALTER TABLE observations ADD origin INTEGER NOT NULL DEFAULT 0;
ALTER TABLE observations ADD lines BLOB;
ALTER TABLE observations ADD rewound INTEGER NOT NULL DEFAULT 0;
ALTER TABLE session_snapshots ADD client TEXT NOT NULL DEFAULT '';
ALTER TABLE session_snapshots ADD origin INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tombstones ADD reason TEXT NOT NULL DEFAULT '';
ALTER TABLE bookmarks ADD parser TEXT NOT NULL DEFAULT '';
ALTER TABLE bookmarks ADD version INTEGER NOT NULL DEFAULT 0;
ALTER TABLE work ADD shelf TEXT NOT NULL DEFAULT '';
ALTER TABLE work ADD why TEXT NOT NULL DEFAULT '';

CREATE INDEX work_by_shelf ON work (project, shelf);
CREATE INDEX work_by_topic ON work (project, topic) WHERE topic <> '';
CREATE INDEX work_by_branch ON work (project, branch, time) WHERE topic <> '';
CREATE TABLE edits_by_path (path TEXT NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (path, id)) WITHOUT ROWID;
CREATE TABLE notes_and_docs (id INTEGER PRIMARY KEY);
CREATE TABLE sessions_by_stamp (stamp TEXT NOT NULL, session_id TEXT NOT NULL, PRIMARY KEY (stamp, session_id)) WITHOUT ROWID;
CREATE TABLE sessions (
  session_id   TEXT PRIMARY KEY,
  client       TEXT NOT NULL,
  title        TEXT NOT NULL,
  title_rank   INTEGER NOT NULL,
  parent       TEXT NOT NULL,
  forked_at    INTEGER NOT NULL,
  pull_request TEXT NOT NULL,
  folder       TEXT NOT NULL,
  transcript   TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE origins (number INTEGER PRIMARY KEY, store TEXT NOT NULL, author TEXT NOT NULL);
CREATE TABLE unsent (project TEXT NOT NULL, sort TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (project, sort, name)) WITHOUT ROWID;
