-- From version 2, and for a new database. `old_matches.py` then fills in what needs more than SQL.

ALTER TABLE jobs ADD COLUMN recap_due INTEGER NOT NULL DEFAULT 0;

-- `match` is the job on whose page a clip belongs, and `star` the player whose play it is. `people` has each `person`
-- in it between spaces, for searches.
ALTER TABLE clips ADD COLUMN match INTEGER NOT NULL DEFAULT 0;
ALTER TABLE clips ADD COLUMN kind TEXT NOT NULL DEFAULT 'story';
ALTER TABLE clips ADD COLUMN star INTEGER;
ALTER TABLE clips ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
ALTER TABLE clips ADD COLUMN people TEXT NOT NULL DEFAULT '';
DROP INDEX clips_by_time;
CREATE INDEX clips_by_time ON clips (
    shown, withheld, played DESC, job, rank, key, match, pattern, score, star, people, words
);
CREATE INDEX clips_by_score ON clips (shown, withheld, score DESC, played DESC, job, rank, key, match, pattern, kind);
CREATE INDEX clips_by_kind ON clips (shown, withheld, kind, played);
CREATE INDEX clips_by_match ON clips (match);

-- A row is a name. Those of one player have the same `person`, which is the least of their IDs. `stem` has no clan tag,
-- and `listed` is what the `aliases` setting calls them.
ALTER TABLE players ADD COLUMN stem TEXT NOT NULL DEFAULT '';
ALTER TABLE players ADD COLUMN person INTEGER NOT NULL DEFAULT 0;
ALTER TABLE players ADD COLUMN listed TEXT NOT NULL DEFAULT '';
CREATE INDEX players_by_person ON players (person);
CREATE INDEX players_by_folded ON players (folded);
CREATE INDEX players_by_stem ON players (stem);
CREATE INDEX players_listed ON players (person, listed) WHERE listed != '';

-- Every job whose match is known. `clips` counts those in the gallery, and one that is `decided` has a result. Once it is
-- `published`, its record has a page and counts for its players, for good.
CREATE TABLE matches (
    job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    played REAL NOT NULL,
    server TEXT NOT NULL,
    map TEXT NOT NULL,
    mod TEXT NOT NULL DEFAULT '',
    decided INTEGER NOT NULL DEFAULT 0,
    published INTEGER NOT NULL DEFAULT 0,
    clips INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX matches_by_time ON matches (played DESC, job, clips, decided, published);
CREATE INDEX matches_by_facets ON matches (server, map, mod, clips, decided, published);

-- How a match went; see `records.py`. `public` is the same without those who opt out, or NULL if nobody does.
-- `teams` lists the names that teams chose, and `hidden_teams` has a `Withheld` for each that mentions such a player.
CREATE TABLE records (
    job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    recalled INTEGER NOT NULL,
    teams TEXT NOT NULL,
    hidden_teams TEXT NOT NULL DEFAULT '{}',
    content TEXT NOT NULL,
    public TEXT
);
CREATE INDEX records_recalled ON records (job) WHERE recalled = 1;

-- A name in a match. Those with one `seat` are one player's; a film that is of no match gives its names no seat.
-- The line that is `scored` has that player's figures. `hidden` is a `Withheld`. `clips` counts those in the gallery
-- that show them, and `plays` the stories among those that are theirs.
CREATE TABLE lines (
    player INTEGER NOT NULL REFERENCES players,
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    seat INTEGER,
    played REAL NOT NULL,
    scored INTEGER NOT NULL DEFAULT 0,
    outcome INTEGER,
    kills INTEGER NOT NULL DEFAULT 0,
    deaths INTEGER NOT NULL DEFAULT 0,
    captures INTEGER NOT NULL DEFAULT 0,
    hidden INTEGER NOT NULL DEFAULT 0,
    published INTEGER NOT NULL DEFAULT 0,
    clips INTEGER NOT NULL DEFAULT 0,
    plays INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (player, job)
) WITHOUT ROWID;
CREATE INDEX lines_by_job ON lines (job, seat);
CREATE INDEX former_names ON lines (player) WHERE NOT scored AND seat >= 0;

-- The `aliases` setting, as the daemon last read it.
CREATE TABLE aliases (name TEXT NOT NULL, alias TEXT NOT NULL);

-- Visitors' requests for the film of a frag; see `requests.py`.
CREATE TABLE requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    match INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    frag INTEGER NOT NULL,
    asked REAL NOT NULL,
    visitor TEXT NOT NULL,
    state TEXT NOT NULL,
    job INTEGER REFERENCES jobs ON DELETE SET NULL,
    clip TEXT NOT NULL DEFAULT ''
);
CREATE INDEX requests_by_match ON requests (match, frag);
CREATE INDEX requests_by_time ON requests (asked);
CREATE INDEX requests_by_state ON requests (state);
CREATE INDEX requests_by_job ON requests (job);

-- These keep what is stored twice for speed in step with every way to change it, the publish log's included.
CREATE TRIGGER clip_shown_or_not AFTER UPDATE OF shown, withheld ON clips
WHEN (new.shown AND NOT new.withheld) != (old.shown AND NOT old.withheld) BEGIN
    UPDATE matches SET clips = clips + 2 * (new.shown AND NOT new.withheld) - 1, published = 1 WHERE job = new.match;
    UPDATE lines SET clips = clips + 2 * (new.shown AND NOT new.withheld) - 1
        WHERE job = new.match AND player IN (SELECT player FROM appearances WHERE clip = new.key);
    UPDATE lines SET plays = plays + 2 * (new.shown AND NOT new.withheld) - 1
        WHERE job = new.match AND player = new.star AND new.kind = 'story';
END;
CREATE TRIGGER clip_deleted BEFORE DELETE ON clips BEGIN
    UPDATE clips SET shown = 0 WHERE key = old.key;
END;
CREATE TRIGGER match_published AFTER UPDATE OF published ON matches WHEN new.published != old.published BEGIN
    UPDATE lines SET published = new.published WHERE job = new.job;
END;
CREATE TRIGGER appearance_added AFTER INSERT ON appearances BEGIN
    UPDATE clips SET people = (
        SELECT ' ' || group_concat(person, ' ') || ' ' FROM appearances JOIN players ON id = player WHERE clip = key
    ) WHERE key = new.clip;
END;
CREATE TRIGGER name_regrouped AFTER UPDATE OF person ON players WHEN new.person != old.person BEGIN
    UPDATE clips SET people = (
        SELECT ' ' || group_concat(person, ' ') || ' ' FROM appearances JOIN players ON id = player WHERE clip = key
    ) WHERE key IN (SELECT clip FROM appearances WHERE player = new.id);
END;
CREATE TRIGGER job_moved AFTER UPDATE OF server, map, played ON jobs BEGIN
    UPDATE matches SET server = new.server, map = new.map, played = new.played WHERE job = new.id;
END;
