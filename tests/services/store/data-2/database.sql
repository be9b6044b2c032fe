PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE appearances (
    clip TEXT NOT NULL REFERENCES clips ON DELETE CASCADE,
    player INTEGER NOT NULL REFERENCES players,
    PRIMARY KEY (clip, player)
) WITHOUT ROWID;
INSERT INTO "appearances" VALUES('62151643203c-1',1);
INSERT INTO "appearances" VALUES('62151643203c-3',1);
INSERT INTO "appearances" VALUES('62151643203c-4',1);
INSERT INTO "appearances" VALUES('62151643203c-1',2);
INSERT INTO "appearances" VALUES('62151643203c-3',2);
INSERT INTO "appearances" VALUES('62151643203c-4',2);
INSERT INTO "appearances" VALUES('62151643203c-2',3);
INSERT INTO "appearances" VALUES('62151643203c-4',3);
INSERT INTO "appearances" VALUES('62151643203c-2',4);
INSERT INTO "appearances" VALUES('62151643203c-4',4);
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
INSERT INTO "clips" VALUES('62151643203c-1',1,1,1.79869222878709125517e+09,'limphome',16.24,1,1,0,'emberwick captures on 8 health a capture with 20 health or less. limphome emberwick frostbyte sundown ctf','{"title":"Emberwick captures on 8 health","description":"A capture with 20 health or less.","pattern":"limphome","score":16.24,"players":["Emberwick","Frostbyte"],"aliases":[],"named":["Blue","Emberwick","Frostbyte","Kazoo","Mothball","Red","Tinfoil","Wobblegong"],"duration":15.0,"size":[64,36],"video":"01-limphome.mp4","thumbnail":"01-limphome.jpg","small":"","chapters":[[0.5,"Emberwick takes the flag"],[9.5,"Emberwick captures"]]}');
INSERT INTO "clips" VALUES('62151643203c-2',1,2,1.79869222878709125517e+09,'atthedoor',13.2,1,1,0,'tinfoil stops wobblegong at the door a carrier who could score is killed within 400 units of their own flag. atthedoor tinfoil wobblegong sundown ctf','{"title":"Tinfoil stops Wobblegong at the door","description":"A carrier who could score is killed within 400 units of their own flag.","pattern":"atthedoor","score":13.2,"players":["Tinfoil","Wobblegong"],"aliases":[],"named":["Blue","Emberwick","Red","Tinfoil","Wobblegong"],"duration":6.0,"size":[64,36],"video":"02-atthedoor.mp4","thumbnail":"02-atthedoor.jpg","small":"","chapters":[[1.0,"Tinfoil frags Wobblegong"]]}');
INSERT INTO "clips" VALUES('62151643203c-3',1,3,1.79869222878709125517e+09,'midair',10.63,1,1,0,'emberwick rockets frostbyte out of the air a direct rocket on a victim who is higher than a jump. midair emberwick frostbyte sundown ctf','{"title":"Emberwick rockets Frostbyte out of the air","description":"A direct rocket on a victim who is higher than a jump.","pattern":"midair","score":10.63,"players":["Emberwick","Frostbyte"],"aliases":[],"named":["Blue","Emberwick","Frostbyte","Kazoo","Red","Tinfoil","Wobblegong"],"duration":6.0,"size":[64,36],"video":"03-midair.mp4","thumbnail":"03-midair.jpg","small":"","chapters":[[1.0,"Emberwick frags Frostbyte"]]}');
INSERT INTO "clips" VALUES('62151643203c-4',1,4,1.79869222878709125517e+09,'reel',10.63,1,1,0,'the best of sundown  reel emberwick frostbyte tinfoil wobblegong sundown ctf','{"title":"The best of sundown","description":"","pattern":"reel","score":10.63,"players":["Emberwick","Frostbyte","Tinfoil","Wobblegong"],"aliases":[],"named":["Blue","Emberwick","Frostbyte","Kazoo","Mothball","Red","Tinfoil","Wobblegong"],"duration":27.0,"size":[64,36],"video":"reel.mp4","thumbnail":"01-limphome.jpg","small":"","chapters":[[0.0,"Emberwick captures on 8 health"],[15.0,"Tinfoil stops Wobblegong at the door"],[21.0,"Emberwick rockets Frostbyte out of the air"]]}');
CREATE TABLE files (
    path TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    old INTEGER NOT NULL
);
INSERT INTO "files" VALUES('ROOT/demos/sundown.mvd2',65202,1798692229687091545,0);
CREATE TABLE folders (path TEXT PRIMARY KEY, since REAL NOT NULL, listed INTEGER NOT NULL);
INSERT INTO "folders" VALUES('ROOT/demos',1.79869223348408603666e+09,1);
CREATE TABLE forgotten (name TEXT PRIMARY KEY);
CREATE TABLE history (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    time REAL NOT NULL,
    text TEXT NOT NULL
);
INSERT INTO "history" VALUES(1,1.79869223401423621172e+09,'Arrived by folder from ROOT/demos/sundown.mvd2.');
INSERT INTO "history" VALUES(1,1.79869223580700802805e+09,'A match on sundown.');
INSERT INTO "history" VALUES(1,1.79869225254042506222e+09,'Filmed 4.');
INSERT INTO "history" VALUES(1,1.79869225278090167047e+09,'Published 4 videos: Gallery.');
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
INSERT INTO "jobs" VALUES(1,'62151643203c','ctf','folder','ROOT/demos/sundown.mvd2',1.79869223401399254804e+09,1.79869222878709125517e+09,'publish','done','Published 4 videos: Gallery.',0.0,0,NULL,0,'ROOT/demos/sundown.mvd2','demo/sundown.mvd2','','sundown','{"map":"sundown","marks":[[5.5,"kill\tMothball\tKazoo","-671 -308 72;-380 -374 24;-87 -432 24|671 -308 72;379 -374 24;83 -401 24"],[5.5,"kill\tKazoo\tMothball","671 -308 72;379 -374 24;83 -401 24|-671 -308 72;-380 -374 24;-87 -432 24"],[6.9,"kill\tFrostbyte\tEmberwick","382 503 248;378 462 248;378 462 248|-307 -2 25;-64 24 80;58 -12 80"],[11.5,"kill\tWobblegong\tMothball","-320 -1 25;-620 -0 40;-902 -10 73|-1268 -300 72;-1129 -174 72;-1129 -168 72"],[13.3,"kill\tTinfoil\tKazoo","-533 470 248;-530 470 248;-484 470 248|710 36 72;434 152 24;307 130 24"],[17.2,"kill\tEmberwick\tFrostbyte","-743 262 72;-483 188 24;-256 211 24|260 590 248;140 566 248;-62 356 273"],[20.9,"kill\tMothball\tKazoo","-185 0 58;115 -0 75;413 -0 25|870 261 72;605 190 40;518 68 25"],[21.5,"flagscore\tWobblegong","636 0 56;936 0 73;1236 0 104"],[23.1,"kill\tMothball\tWobblegong","473 -0 25;773 -0 73;1072 -21 73|1116 0 73;1293 47 105;1287 60 104"],[26.9,"kill\tTinfoil\tKazoo","-620 462 248;-620 462 248;-620 462 248|1376 -300 72;1088 -296 72;788 -282 72"],[28.0,"suicide\tFrostbyte","1001 69 73;725 -43 72;514 -201 24"],[33.8,"flagscore\tMothball","-654 -4 56;-954 1 73;-1253 0 105"],[36.7,"kill\tEmberwick\tKazoo","-580 130 24;-364 -10 25;-131 -13 72|848 15 73;554 18 25;256 30 38"],[37.5,"kill\tEmberwick\tFrostbyte","-422 -6 25;-166 -4 64;-21 22 80|819 -279 72;552 -145 24;285 -25 30"],[38.0,"kill\tWobblegong\tMothball","-441 310 24;-734 277 72;-964 189 72|-1150 -122 72;-1160 -150 72;-1160 -150 72"],[47.6,"kill\tTinfoil\tWobblegong","-89 3 79;149 0 69;152 0 68|502 0 25;802 0 73;1102 0 73"],[55.4,"kill\tTinfoil\tFrostbyte","-430 -78 24;-431 -61 25;-431 -61 25|475 78 24;282 6 30;72 3 80"],[57.1,"kill\tMothball\tKazoo","-519 89 24;-519 89 24;-519 89 24|346 0 25;62 -15 80;-176 -30 61"],[58.1,"flagscore\tEmberwick","-653 0 56;-953 0 73;-1252 0 105"]],"start":0.0,"duration":60.0,"whole":true,"views":2,"from_start":false,"finished":true,"filmed":[],"level":1,"opening":{"Mothball":1,"Tinfoil":1,"Wobblegong":1,"Emberwick":1,"Frostbyte":1,"Kazoo":1},"closing":{"Mothball":29,"Kazoo":11,"Frostbyte":10,"Wobblegong":17,"Tinfoil":26,"Emberwick":30}}',NULL,1364304,1.79869225278068137164e+09,0,'');
CREATE TABLE players (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, folded TEXT NOT NULL);
INSERT INTO "players" VALUES(1,'Emberwick','emberwick');
INSERT INTO "players" VALUES(2,'Frostbyte','frostbyte');
INSERT INTO "players" VALUES(3,'Tinfoil','tinfoil');
INSERT INTO "players" VALUES(4,'Wobblegong','wobblegong');
CREATE TABLE publish_log (position INTEGER NOT NULL);
INSERT INTO "publish_log" VALUES(420);
CREATE TABLE receipts (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    destination TEXT NOT NULL,
    item TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (job, destination, item)
);
INSERT INTO "receipts" VALUES(1,'Gallery','62151643203c-1','{"link": ""}');
INSERT INTO "receipts" VALUES(1,'Gallery','62151643203c-2','{"link": ""}');
INSERT INTO "receipts" VALUES(1,'Gallery','62151643203c-3','{"link": ""}');
INSERT INTO "receipts" VALUES(1,'Gallery','62151643203c-4','{"link": ""}');
CREATE INDEX jobs_by_state ON jobs (state, step);
CREATE INDEX jobs_by_map ON jobs (map);
CREATE INDEX jobs_by_source ON jobs (source);
CREATE INDEX jobs_by_size ON jobs (bytes, state);
CREATE INDEX jobs_by_keeper ON jobs (keeper);
CREATE INDEX jobs_with_takedowns ON jobs (takedowns);
CREATE INDEX history_by_job ON history (job);
CREATE INDEX clips_by_job ON clips (job, rank);
CREATE INDEX clips_by_time ON clips (shown, withheld, played DESC, job, rank);
CREATE INDEX clips_by_pattern ON clips (shown, withheld, pattern);
CREATE INDEX appearances_by_player ON appearances (player);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('jobs',1);
COMMIT;
