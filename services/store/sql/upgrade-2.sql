-- From version 1.

ALTER TABLE jobs ADD COLUMN waiting_since REAL NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN takedowns INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN takedown_note TEXT NOT NULL DEFAULT '';
CREATE INDEX jobs_by_keeper ON jobs (keeper);
CREATE INDEX jobs_with_takedowns ON jobs (takedowns);
CREATE TABLE forgotten (name TEXT PRIMARY KEY);
CREATE TABLE publish_log (position INTEGER NOT NULL);
INSERT INTO publish_log VALUES (0);

UPDATE jobs SET waiting_since = coalesce((SELECT max(time) FROM history WHERE job = jobs.id), arrived);
UPDATE jobs SET state = 'unconfirmed' WHERE state = 'done'
    AND id IN (SELECT job FROM receipts WHERE destination = 'Discord' AND content LIKE '{"note":%');

-- Version 1 took an opted-out player's clips from the gallery alone.
UPDATE jobs SET takedowns = 1 WHERE id IN (SELECT job FROM clips WHERE withheld);

-- It also deleted a clip's row with its files. These rows stand for what is still on Discord and YouTube.
INSERT INTO clips (key, job, rank, played, pattern, score, words, content)
SELECT DISTINCT
    jobs.key || '-' || rank, jobs.id, rank, played, '', 0, '',
    '{"title": "An earlier clip", "pattern": "", "score": 0, "players": [], "duration": 0, "size": [0, 0], "video": ""}'
FROM jobs JOIN (
    SELECT job, max(CAST(substr(item, length(key) + 2) AS INTEGER), 1) AS rank FROM receipts JOIN jobs ON jobs.id = job
) ON job = jobs.id
WHERE jobs.id NOT IN (SELECT job FROM clips);
