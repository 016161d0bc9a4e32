-- Converts format 2's state, once the tables of format 3 exist. A salvage runs this too.

-- Format 2 put an exclamation mark before the session of a postponed turn.
UPDATE work SET session = substr(session, 2), postponed = 1 WHERE session <> '' AND session GLOB '!*';

-- A cached view had its archives among its stamps.
DELETE FROM ancestry_state WHERE name GLOB 'view:*';

-- The rest was in one table, with only a hash of each name, so an entry is recognised by its value. The hash stays its key.
-- The table is scanned once. Its many small entries about transcripts' records stay where they are.

CREATE TABLE moving AS SELECT * FROM format2_bookmarks
  WHERE parser <> '' OR value IN ('true', 'false', 'scheduled') OR substr(value, 1, 1) IN ('{', '[') AND json_valid(value);
-- sync converts its own settings, since it must ask git.
DELETE FROM moving WHERE parser = '' AND substr(value, 1, 1) = '{' AND json_type(value, '$.Remotes') IS NOT NULL;

INSERT OR IGNORE INTO transcripts
  SELECT name, coalesce(value ->> 'Session', ''), parser, version, value FROM moving WHERE parser <> '' AND json_valid(value);
INSERT OR IGNORE INTO fetched_pages
  SELECT name, coalesce(value ->> 'FirstRow', ''), value FROM moving WHERE parser = '' AND value LIKE '{%"Checked"%';
INSERT OR IGNORE INTO pin_choices SELECT name, value = 'true' FROM moving WHERE value IN ('true', 'false');
INSERT OR IGNORE INTO scheduled_prompts SELECT name FROM moving WHERE value = 'scheduled';
INSERT INTO forgotten_periods
  SELECT name, unixepoch(period.value ->> 'Since') * 1000, CAST(unixepoch(period.value ->> 'Until', 'subsec') * 1000 + 1 AS INTEGER)
  FROM (SELECT * FROM moving WHERE value LIKE '[{"Since"%') periods, json_each(periods.value) period;
-- This is the hash of 'guides given'.
INSERT OR IGNORE INTO counters SELECT 'guides given', value FROM format2_bookmarks WHERE name = 'z3etcjxggqxa';

DELETE FROM format2_bookmarks WHERE name IN (SELECT name FROM moving UNION ALL SELECT 'z3etcjxggqxa');
DROP TABLE moving;
