-- The backtrail store, format 3. PRAGMA user_version holds the format.
--
-- History is in observations and session_snapshots. Each has an FTS5 table
-- that indexes it without copying its text, and that can be rebuilt from it.
-- The writer keeps the two in step inside one transaction. No trigger
-- does that, because it would make FTS5 flush a segment for every row.
--
-- Times are Unix milliseconds unless a column says otherwise.
-- Every process parses these statements when it starts, so they stay few.

-- Tables of the index package ------------------------------------------------

-- A project's rows have ids from number << 32 upwards, so a search narrows to
-- one project with a rowid range. looked_up is the id up to which its rows are
-- in the look-up tables below.
CREATE TABLE projects (
  number    INTEGER PRIMARY KEY,
  project   TEXT NOT NULL UNIQUE,
  disabled  INTEGER NOT NULL DEFAULT 0,
  looked_up INTEGER NOT NULL DEFAULT 0
);

-- One row for each thing that happened.
--   key          the id that users see; derived from the event, so that writing it again does nothing
--   commit_sha   the stamp: a commit id, <commit id>+<hash> for uncommitted work, NULL for "always visible"
--   command_len  for a command, how many bytes of text are the command line; the rest is its output
--   ref, status  a task's number and state; ref is also a document's site, and status marks a command that did not finish,
--                or a prompt that follows an interruption
--   digest       a failure's error without its noise, or a file's content after an edit, hashed
--   parts        spellings that the tokenizer would miss in text: split identifiers, CJK, C++
--   client       the agent that recorded it; empty for a person's note, and where it is not known
--   origin       the number in origins of the store that it came from; 0 for this one
--   lines        for an edit, 8 bytes for each line that it added or removed; NULL where that is not known
--   rewound      the user took the conversation back to before it
CREATE TABLE observations (
  id          INTEGER PRIMARY KEY,
  key         TEXT NOT NULL UNIQUE,
  project     TEXT NOT NULL,
  session_id  TEXT NOT NULL,
  kind        TEXT NOT NULL,
  time        INTEGER NOT NULL,
  commit_sha  TEXT,
  branch      TEXT NOT NULL,
  worktree    TEXT NOT NULL,
  agent_id    TEXT NOT NULL,
  path        TEXT NOT NULL,
  source      TEXT NOT NULL,
  ref         TEXT NOT NULL,
  status      TEXT NOT NULL,
  digest      TEXT NOT NULL,
  exit_code   INTEGER,
  duration_ms INTEGER NOT NULL,
  pinned      INTEGER NOT NULL,
  command_len INTEGER NOT NULL,
  text        TEXT NOT NULL,
  parts       TEXT NOT NULL,
  client      TEXT NOT NULL DEFAULT '',
  origin      INTEGER NOT NULL DEFAULT 0,
  lines       BLOB,
  rewound     INTEGER NOT NULL DEFAULT 0
);
-- The end of a session id is as selective as the whole, in a quarter of the room.
CREATE INDEX observations_by_session ON observations (substr(session_id, -8), time);
CREATE INDEX observations_by_time ON observations (project, time);
CREATE INDEX observations_prompts ON observations (project, time) WHERE kind = 'prompt';
CREATE INDEX observations_pinned ON observations (project, time) WHERE pinned = 1;
CREATE INDEX observations_by_source ON observations (project, source, time) WHERE source <> '';
CREATE INDEX observations_by_error ON observations (project, digest, time) WHERE kind = 'failure';

-- Look-ups by path, by stamp, and of notes and documents. An index cannot be built in steps, so these are
-- tables that writers fill a few rows at a time. Readers add the rows past looked_up.
CREATE TABLE edits_by_path (path TEXT NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (path, id)) WITHOUT ROWID;
CREATE TABLE notes_and_docs (id INTEGER PRIMARY KEY);
CREATE TABLE sessions_by_stamp (stamp TEXT NOT NULL, session_id TEXT NOT NULL, PRIMARY KEY (stamp, session_id)) WITHOUT ROWID;

-- Every session that has rows, with what else is known of it.
--   title_rank         whose the title is: 1 the client's, 2 the user's; 3 once it was forgotten, so that none comes back
--   parent, forked_at  the session that it continues, and the time before which that session's rows are its past
--   folder             where it was started
--   transcript         the client's file, from which it is caught up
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
CREATE INDEX sessions_named ON sessions (title_rank, title) WHERE title_rank = 2;

-- For a session that has lost prompts or edits to forget or prune, the time of the newest one.
CREATE TABLE session_gaps (session_id TEXT PRIMARY KEY, until INTEGER NOT NULL) WITHOUT ROWID;

-- The tokens of each request to a model; index/usage.go says what the columns mean. They stay when their row is pruned.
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

-- The other stores that rows came from, each with git's user.name there.
CREATE TABLE origins (number INTEGER PRIMARY KEY, store TEXT NOT NULL, author TEXT NOT NULL);

-- The Session Guide as it stood before each compaction. captured_at is RFC 3339 in UTC.
CREATE TABLE session_snapshots (
  id          INTEGER PRIMARY KEY,
  session_id  TEXT NOT NULL,
  captured_at TEXT NOT NULL,
  snapshot_md TEXT NOT NULL,
  key         TEXT NOT NULL UNIQUE,
  project     TEXT NOT NULL,
  commit_sha  TEXT,
  branch      TEXT NOT NULL,
  worktree    TEXT NOT NULL,
  parts       TEXT NOT NULL,
  client      TEXT NOT NULL DEFAULT '',
  origin      INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX snapshots_by_session ON session_snapshots (session_id, captured_at);

CREATE VIRTUAL TABLE observations_fts USING fts5 (
  text, parts, commit_sha UNINDEXED,
  content = 'observations', content_rowid = 'id', tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE snapshots_fts USING fts5 (
  snapshot_md, parts, commit_sha UNINDEXED,
  content = 'session_snapshots', content_rowid = 'id', tokenize = 'porter unicode61 remove_diacritics 2'
);
-- The writer merges segments itself, in steps too small for a hook to notice.
INSERT INTO observations_fts (observations_fts, rank) VALUES ('automerge', 0), ('crisismerge', 64);

-- Keys of removed rows, so that an import does not bring them back.
-- reason is 'forgotten' or 'pruned'. Format 1 did not say, and left it empty.
CREATE TABLE tombstones (key TEXT PRIMARY KEY, reason TEXT NOT NULL DEFAULT '') WITHOUT ROWID;

-- When each forgotten prompt and reply was made. A turn without its prompt must not pass for a part of the one before.
CREATE TABLE forgotten_talk (session_id TEXT NOT NULL, kind TEXT NOT NULL, time INTEGER NOT NULL, PRIMARY KEY (session_id, kind, time)) WITHOUT ROWID;

-- Tables of internal/state ---------------------------------------------------

-- Each key is a hash of what the entry is about, such as a path.

-- How far each transcript has been read. A file is read again when its client's reader has a later version.
CREATE TABLE transcripts (
  key        TEXT PRIMARY KEY,
  session_id TEXT NOT NULL,
  client     TEXT NOT NULL,
  version    INTEGER NOT NULL,
  cursor     TEXT NOT NULL
) WITHOUT ROWID;

-- The session that each of the user's messages was first seen in, by which a fork is recognised.
CREATE TABLE transcript_records (key TEXT PRIMARY KEY, session_id TEXT NOT NULL) WITHOUT ROWID;

-- When the first prompt followed a record in a session. A second one is a rewind.
CREATE TABLE transcript_prompts (key TEXT PRIMARY KEY, time INTEGER NOT NULL) WITHOUT ROWID;

-- A fetched source's validators and links, and the row that they are removed with.
CREATE TABLE fetched_pages (key TEXT PRIMARY KEY, first_row TEXT NOT NULL, details TEXT NOT NULL) WITHOUT ROWID;

-- How far a session's transcript has been searched for a compaction, and the last occasion of each duty of its hooks.
CREATE TABLE guide_cursors (key TEXT PRIMARY KEY, cursor TEXT NOT NULL) WITHOUT ROWID;

-- The session whose guide a new session was given.
CREATE TABLE handoffs (key TEXT PRIMARY KEY, earlier_session TEXT NOT NULL) WITHOUT ROWID;

-- The prompts that an agent has scheduled for itself.
CREATE TABLE scheduled_prompts (key TEXT PRIMARY KEY) WITHOUT ROWID;

-- Whether the user wants a teammate's note pinned.
CREATE TABLE pin_choices (key TEXT PRIMARY KEY, pinned INTEGER NOT NULL) WITHOUT ROWID;

-- When a project's snapshots may have quoted rows that were then forgotten.
CREATE TABLE forgotten_periods (key TEXT NOT NULL, since INTEGER NOT NULL, until INTEGER NOT NULL);

-- What stats reports besides the rows. The count 'sessions unlisted' marks a store whose older sessions are not in sessions yet.
CREATE TABLE counters (name TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;

-- What format 2 kept under hashed names, and only a reader that knows the name can migrate. Nothing is added to it.
CREATE TABLE format2_bookmarks (
  name    TEXT PRIMARY KEY,
  value   TEXT NOT NULL,
  parser  TEXT NOT NULL DEFAULT '',
  version INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- Tables of the ancestry package ---------------------------------------------

-- Fingerprints by which a checkout is known to belong to a project: root:<commit>,
-- remote:<hash of the URL>, birth:<inode and time>, path:<folder> and name:<folder name>.
CREATE TABLE project_marks (
  mark    TEXT NOT NULL,
  project TEXT NOT NULL,
  PRIMARY KEY (mark, project)
) WITHOUT ROWID;

-- What each stamp stands for. Recorded at capture; it cannot be derived again.
--   head, head_time  the commit that the work stands on, and its time in seconds
--   topic            the identity of its branch; empty on a trunk
--   session          set while the stamp is provisional: the session whose turn will finalize it
--   uncommitted      the work was last seen uncommitted in its worktree
--   identity         hash of a commit's author, author time and subject; 'past' for an imported session's edits
--   undoes           the earlier work from which this one only removes lines
--   revision         when work was learned late, so that commits already scanned are read again
--   lines            8 bytes for each changed line, never its text; NULL until git has been asked
--   shelf, why       the archive that old work is in, and why that archive's commit sees it (archive.go)
--   postponed        its turn ended while git could not answer, so the worktree's next turn finalizes it
CREATE TABLE work (
  id          INTEGER PRIMARY KEY,
  project     TEXT NOT NULL,
  stamp       TEXT NOT NULL,
  head        TEXT NOT NULL,
  head_time   INTEGER NOT NULL DEFAULT 0,
  branch      TEXT NOT NULL,
  topic       TEXT NOT NULL,
  worktree    TEXT NOT NULL,
  time        INTEGER NOT NULL,
  session     TEXT NOT NULL DEFAULT '',
  uncommitted INTEGER NOT NULL DEFAULT 0,
  identity    TEXT NOT NULL DEFAULT '',
  undoes      TEXT NOT NULL DEFAULT '',
  revision    INTEGER NOT NULL DEFAULT 0,
  lines       BLOB,
  paths       TEXT NOT NULL DEFAULT '',
  shelf       TEXT NOT NULL DEFAULT '',
  why         TEXT NOT NULL DEFAULT '',
  postponed   INTEGER NOT NULL DEFAULT 0,
  UNIQUE (project, stamp)
);
CREATE INDEX work_provisional ON work (session) WHERE session <> '';
CREATE INDEX work_by_shelf ON work (project, shelf);
CREATE INDEX work_by_topic ON work (project, topic) WHERE topic <> '';
CREATE INDEX work_by_branch ON work (project, branch, time) WHERE topic <> '';

-- Work is visible wherever its target is: a commit that carries it, or later
-- work that overwrote it. Derived, but kept, since git may prune the commits.
CREATE TABLE work_links (
  project  TEXT NOT NULL,
  stamp    TEXT NOT NULL,
  target   TEXT NOT NULL,
  identity TEXT NOT NULL,
  PRIMARY KEY (project, stamp, target)
) WITHOUT ROWID;

-- Progress and caches, by name: a worktree's last state, a clone's scanned
-- tips, the ancestors of a HEAD, the last visible set.
CREATE TABLE ancestry_state (
  name    TEXT PRIMARY KEY,
  project TEXT NOT NULL,
  value   BLOB NOT NULL
);

-- Tables of internal/reach ---------------------------------------------------

-- How far each session's lines have got in each clone, as JSON. Derived, and used only while the session's rows
-- have that version. refs is a hash of the clone's branches at the time, and reach_refs has their tips.
CREATE TABLE session_reach (
  session_id   TEXT NOT NULL,
  clone        TEXT NOT NULL,
  rows_version TEXT NOT NULL,
  refs         TEXT NOT NULL,
  reach        BLOB NOT NULL,
  PRIMARY KEY (session_id, clone)
);
CREATE TABLE reach_refs (refs TEXT PRIMARY KEY, tips TEXT NOT NULL);

-- Tables of sync ---------------------------------------------------------------

-- What has changed since the last sync. Triggers fill it, and only a store that syncs has them (internal/gitsync/changes.go).
CREATE TABLE unsent (project TEXT NOT NULL, sort TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (project, sort, name)) WITHOUT ROWID;

-- The seed of the ed25519 key with which this store signs what it sends. It has one row.
CREATE TABLE sync_key (seed BLOB NOT NULL);
INSERT INTO sync_key VALUES (randomblob(32));

-- The remotes that each project syncs with. Their addresses have no passwords.
--   name, folder   the clone's own name for it, if any, and the clone in which it was set up
--   proof_url      the clone's origin, if the memory goes to a repository of its own
--   member         this store's name there
--   tip, sequence  the last commit that it pushed, and the highest number that it has signed
--   proof          a hash of the branches and tags by which that commit's rows were chosen
--   dirty, stale   the segments that may have changed since, as JSON; whether any may have
--   needs_scrub    the cache may hold text that was taken back
--   forgot         as JSON, what forget has searched since the last sync, and three letters of each word that it was given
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

-- The other stores that were met on a remote. A member stays here when its ref vanishes, or this store leaves.
--   key, sequence  the first public key that it signed with, empty until then; the number of its newest commit
--   name, author   its user.name, and that name as it is shown: unlike any other member's
--   tip, read      its last commit that was read in full, and when
--   shadowed       some of its rows were left out because another member had sent them
--   apart, newer   it belongs to another project; it has segments that only a later version reads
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

-- The notes that a teammate has pinned, and that the user has neither accepted nor declined.
CREATE TABLE offered_pins (key TEXT PRIMARY KEY) WITHOUT ROWID;
