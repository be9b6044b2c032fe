-- Version 2, which a new database starts from.
-- Times are seconds since 1970, UTC. `jobs.py` says what a job's columns mean.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    server TEXT NOT NULL,
    way TEXT NOT NULL,
    source TEXT NOT NULL,
    arrived REAL NOT NULL,
    played REAL NOT NULL,
    step TEXT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    due REAL NOT NULL,
    failures INTEGER NOT NULL,
    failing_since REAL,
    pinned INTEGER NOT NULL,
    wanted TEXT NOT NULL,
    demo TEXT NOT NULL,
    work TEXT NOT NULL,
    map TEXT NOT NULL,
    identity TEXT NOT NULL,
    keeper INTEGER,
    bytes INTEGER,
    waiting_since REAL NOT NULL DEFAULT 0,
    takedowns INTEGER NOT NULL DEFAULT 0,
    takedown_note TEXT NOT NULL DEFAULT ''
);
CREATE INDEX jobs_by_state ON jobs (state, step);
CREATE INDEX jobs_by_map ON jobs (map);
CREATE INDEX jobs_by_source ON jobs (source);
CREATE INDEX jobs_by_size ON jobs (bytes, state);
CREATE INDEX jobs_by_keeper ON jobs (keeper);
CREATE INDEX jobs_with_takedowns ON jobs (takedowns);

CREATE TABLE history (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    time REAL NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX history_by_job ON history (job);

-- What each destination has done with each item, as JSON, so that nothing is published twice.
CREATE TABLE receipts (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    destination TEXT NOT NULL,
    item TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (job, destination, item)
);

-- A clip is in the gallery while it is `shown` and not `withheld`; see `Withheld` in `clips.py`. Its row outlasts its
-- files, so that it can still be taken down from Discord and YouTube.
CREATE TABLE clips (
    key TEXT PRIMARY KEY,
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    played REAL NOT NULL,
    pattern TEXT NOT NULL,
    score REAL NOT NULL,
    approved INTEGER NOT NULL DEFAULT 1,
    shown INTEGER NOT NULL DEFAULT 0,
    withheld INTEGER NOT NULL DEFAULT 0,
    words TEXT NOT NULL,
    content TEXT NOT NULL
);
CREATE INDEX clips_by_job ON clips (job, rank);
CREATE INDEX clips_by_time ON clips (shown, withheld, played DESC, job, rank);
CREATE INDEX clips_by_pattern ON clips (shown, withheld, pattern);

CREATE TABLE players (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, folded TEXT NOT NULL);
CREATE TABLE appearances (
    clip TEXT NOT NULL REFERENCES clips ON DELETE CASCADE,
    player INTEGER NOT NULL REFERENCES players,
    PRIMARY KEY (clip, player)
) WITHOUT ROWID;
CREATE INDEX appearances_by_player ON appearances (player);

-- The names given to `fragreel forget`.
CREATE TABLE forgotten (name TEXT PRIMARY KEY);

-- One row. The database has every change in `publish-log.jsonl` before this byte.
CREATE TABLE publish_log (position INTEGER NOT NULL);
INSERT INTO publish_log VALUES (0);

-- The watched folders, and each demo in them as it was when last handled. An `old` one predates the watch.
CREATE TABLE folders (path TEXT PRIMARY KEY, since REAL NOT NULL, listed INTEGER NOT NULL);
CREATE TABLE files (
    path TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    old INTEGER NOT NULL
);
