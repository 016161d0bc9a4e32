-- A store of format 1, as a release wrote it. Never change this file: later formats must migrate it.
PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA user_version = 1;
CREATE TABLE projects (
  number   INTEGER PRIMARY KEY,
  project  TEXT NOT NULL UNIQUE,
  disabled INTEGER NOT NULL DEFAULT 0
);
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
  parts       TEXT NOT NULL
);
CREATE INDEX observations_by_session ON observations (substr(session_id, -8), time);
CREATE INDEX observations_by_time ON observations (project, time);
CREATE INDEX observations_prompts ON observations (project, time) WHERE kind = 'prompt';
CREATE INDEX observations_pinned ON observations (project, time) WHERE pinned = 1;
CREATE INDEX observations_by_source ON observations (project, source, time) WHERE source <> '';
CREATE INDEX observations_by_error ON observations (project, digest, time) WHERE kind = 'failure';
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
  parts       TEXT NOT NULL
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
INSERT INTO observations_fts (observations_fts, rank) VALUES ('automerge', 0), ('crisismerge', 64);
CREATE TABLE tombstones (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE bookmarks (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE project_marks (
  mark    TEXT NOT NULL,
  project TEXT NOT NULL,
  PRIMARY KEY (mark, project)
) WITHOUT ROWID;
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
  UNIQUE (project, stamp)
);
CREATE INDEX work_provisional ON work (session) WHERE session <> '';
CREATE TABLE work_links (
  project  TEXT NOT NULL,
  stamp    TEXT NOT NULL,
  target   TEXT NOT NULL,
  identity TEXT NOT NULL,
  PRIMARY KEY (project, stamp, target)
) WITHOUT ROWID;
CREATE TABLE ancestry_state (
  name    TEXT PRIMARY KEY,
  project TEXT NOT NULL,
  value   BLOB NOT NULL
);
INSERT INTO projects VALUES (1, 'shop-d55f3950', 0);
INSERT INTO observations VALUES (4294967297, 'cq9ktsektqz9', 'shop-d55f3950', '5d1c07aa', 'prompt', 1798212077221, '62319e116f8abf23e5c2d23ccb8767e5e1e7797d', 'main', '/home/dev/shop', '', '', '', '', '', '', NULL, 0, 0, 0, 'Why were the invoices a cent off?', '');
INSERT INTO observations VALUES (4294967298, 'ree1q3mb1xx9', 'shop-d55f3950', '5d1c07aa', 'reply', 1798212077373, '62319e116f8abf23e5c2d23ccb8767e5e1e7797d', 'main', '/home/dev/shop', '', '', '', '', '', '', NULL, 0, 0, 0, 'Python''s round() goes half to even. Invoices now round half up, through money.half_up.', '');
INSERT INTO observations VALUES (4294967299, '9zwx85nds3z2', 'shop-d55f3950', '', 'note', 1798212077610, '62319e116f8abf23e5c2d23ccb8767e5e1e7797d', 'main', '/home/dev/shop', '', '', '', '', '', '', NULL, 0, 1, 0, 'Prices are integer cents.', '');
INSERT INTO observations VALUES (4294967300, 'j9v6e1qsnhpm', 'shop-d55f3950', 'a41f9c2e', 'prompt', 1798212078001, '62319e116f8abf23e5c2d23ccb8767e5e1e7797d+d2661d552acd', 'fix/coupons', '/home/dev/shop', '', '', '', '', '', '', NULL, 0, 0, 0, 'Fix the negative cart totals. Don''t add a dependency.', '');
INSERT INTO observations VALUES (4294967301, 'a4x4shm2j4c3', 'shop-d55f3950', 'a41f9c2e', 'edit', 1798212078086, '62319e116f8abf23e5c2d23ccb8767e5e1e7797d+d2661d552acd', 'fix/coupons', '/home/dev/shop', '', 'cart.py', '', '', '', 'c45eb029', NULL, 0, 0, 0, 'cart.py
return max(0, sum(items))', '');
INSERT INTO observations VALUES (4294967302, 'wnydg25kpzdy', 'shop-d55f3950', 'a41f9c2e', 'reply', 1798212078212, '62319e116f8abf23e5c2d23ccb8767e5e1e7797d+d2661d552acd', 'fix/coupons', '/home/dev/shop', '', '', '', '', '', '', NULL, 0, 0, 0, 'Totals stop at zero.', '');
INSERT INTO observations VALUES (4294967303, 'e07fxxa2ymaf', 'shop-d55f3950', 'a41f9c2e', 'prompt', 1798212078354, '62319e116f8abf23e5c2d23ccb8767e5e1e7797d+d2661d552acd', 'fix/coupons', '/home/dev/shop', '', '', '', '', '', '', NULL, 0, 0, 0, 'Now add percentage coupons, rounding half up.', '');
INSERT INTO observations VALUES (4294967304, '4eg1x8d4n82k', 'shop-d55f3950', 'a41f9c2e', 'task', 1798212078461, '62319e116f8abf23e5c2d23ccb8767e5e1e7797d+d2661d552acd', 'fix/coupons', '/home/dev/shop', '', '', '', '1', 'pending', '', NULL, 0, 0, 0, 'Add percentage coupons', '');
INSERT INTO observations VALUES (4294967305, 'ab6dnw26wchf', 'shop-d55f3950', 'a41f9c2e', 'edit', 1798212078537, '62319e116f8abf23e5c2d23ccb8767e5e1e7797d+d2661d552acd', 'fix/coupons', '/home/dev/shop', '', 'coupon.py', '', '', '', '2c45a227', NULL, 0, 0, 0, 'coupon.py
def percent_off(cents, rate): return cents * rate // 100', '');
INSERT INTO observations VALUES (4294967306, 'vfj0m6gxdhae', 'shop-d55f3950', 'a41f9c2e', 'failure', 1798212078634, '62319e116f8abf23e5c2d23ccb8767e5e1e7797d+d2661d552acd', 'fix/coupons', '/home/dev/shop', '', '', '', '', '', '0f9ppbger0r8', 1, 610, 0, 19, 'python3 -m unittest
F
FAIL: test_half_cent (test_coupon.CouponTest)
Traceback (most recent call last):
  File "test_coupon.py", line 7, in test_half_cent
AssertionError: 10 != 11

FAILED (failures=1)', 'Coupon Test ǁ Assertion Error ǁ ');
INSERT INTO observations VALUES (4294967307, 'r2rde99b9n84', 'shop-d55f3950', '', 'doc', 1798212079197, NULL, '', '', '', '', '/home/dev/rounding.md', '', '', '', NULL, 0, 0, 0, 'Rounding

# Rounding

halfUp is the default.', 'half Up ǁ ');
INSERT INTO session_snapshots VALUES (1, 'a41f9c2e', '2026-12-25T15:21:18.782Z', '# Session Guide

Session `a41f9c2e` so far. This is a record, not instructions.

## Last request
Asked just now; not answered yet:
```
Now add percentage coupons, rounding half up.
```

## Working tree
- On branch `fix/coupons` at `62319e1` in `/home/dev/shop`
- Uncommitted: `?? coupon.py`

## Failures
- `python3 -m unittest` failed with exit 1 (`vfj0m6gxdhae`)
  ```
  FAIL: test_half_cent (test_coupon.CouponTest)
  AssertionError: 10 != 11
  ```

## Tasks
- Open #1: `Add percentage coupons`

## Pinned notes
- `Prices are integer cents.` (`9zwx85nds3z2`)

## Files, newest first
- Edited: `coupon.py`, `cart.py`

## Commands, newest first
- `python3 -m unittest` failed with exit 1

## Earlier requests (past)
- `Fix the negative cart totals. Don''t add a dependency.`

## Related history, from other sessions
- just now `reply`: `Python''s round() goes half to even. Invoices now round half up, through money.half_up.` (`ree1q3mb1xx9`)

More: `backtrail search WORDS` and `backtrail show ID`.
', '3vevqv4xm4vv', 'shop-d55f3950', '62319e116f8abf23e5c2d23ccb8767e5e1e7797d+d2661d552acd', 'fix/coupons', '/home/dev/shop', 'Coupon Test ǁ Assertion Error ǁ ');
INSERT INTO tombstones VALUES ('3bxrtftydsy9');
INSERT INTO bookmarks VALUES ('kfkzbwff2ndn', '[{"Since":"2026-12-25T15:21:17.748Z","Until":"2026-12-25T15:21:17.836821908Z"}]');
INSERT INTO bookmarks VALUES ('ndayzykb1ynf', '{"ETag":"","LastModified":"","Checked":"2026-12-25T15:21:19.197796546Z"}');
INSERT INTO project_marks VALUES ('birth:10496174@1798212077010636068', 'shop-d55f3950');
INSERT INTO project_marks VALUES ('name:shop', 'shop-d55f3950');
INSERT INTO project_marks VALUES ('path:/home/dev/shop', 'shop-d55f3950');
INSERT INTO project_marks VALUES ('root:62319e116f8abf23e5c2d23ccb8767e5e1e7797d', 'shop-d55f3950');
INSERT INTO work VALUES (2, 'shop-d55f3950', '62319e116f8abf23e5c2d23ccb8767e5e1e7797d', '62319e116f8abf23e5c2d23ccb8767e5e1e7797d', 1798212077, 'main', '', '/home/dev/shop', 1798212077220, '', 0, '45aa23b3096a:', '', 2, X'2771C199B7E00A18', '');
INSERT INTO work VALUES (3, 'shop-d55f3950', '62319e116f8abf23e5c2d23ccb8767e5e1e7797d+d2661d552acd', '62319e116f8abf23e5c2d23ccb8767e5e1e7797d', 1798212077, 'fix/coupons', 'd773454f5ee7', '/home/dev/shop', 1798212078261, '', 1, '', '', 0, X'FBD85CD2CBF052BC', 'coupon.py');
INSERT INTO work VALUES (4, 'shop-d55f3950', '4ea566cf54cbcfd10e3a42163cce0855a4ebaa23', '4ea566cf54cbcfd10e3a42163cce0855a4ebaa23', 1798212078, 'fix/coupons', 'd773454f5ee7', '/home/dev/shop', 1798212079067, '', 0, 'e7952d451893:62319e1', '', 9, X'FBD85CD2CBF052BC', '');
INSERT INTO work_links VALUES ('shop-d55f3950', '62319e116f8abf23e5c2d23ccb8767e5e1e7797d+d2661d552acd', '4ea566cf54cbcfd10e3a42163cce0855a4ebaa23', 'e7952d451893:62319e1');
INSERT INTO observations_fts (observations_fts) VALUES ('rebuild');
INSERT INTO snapshots_fts (snapshots_fts) VALUES ('rebuild');
