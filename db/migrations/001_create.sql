-- Ids that Tenfold makes are microseconds since 1970, so they order and date their rows.
-- The type names RULES, SHEET, RESULT and BOOLEAN select a converter in db/mapping.py.

CREATE TABLE tables (
    id INTEGER PRIMARY KEY,  -- a main table has the server's id
    server_id INTEGER NOT NULL,  -- for someone's personal table, their user id
    name TEXT NOT NULL,
    rules RULES TEXT NOT NULL
);
CREATE INDEX tables_by_server ON tables (server_id);

CREATE TABLE channels (  -- and categories
    server_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    PRIMARY KEY (server_id, id)
) WITHOUT ROWID;
CREATE INDEX channels_by_table ON channels (table_id);

CREATE TABLE gms (
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    holder_id INTEGER NOT NULL,
    is_role BOOLEAN NOT NULL,
    PRIMARY KEY (table_id, holder_id)
) WITHOUT ROWID;
CREATE INDEX gms_by_holder ON gms (holder_id);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    number INTEGER NOT NULL,
    scene_id INTEGER NOT NULL,
    chapter_id INTEGER NOT NULL,
    title TEXT NOT NULL,
    started BOOLEAN NOT NULL,  -- a GM has started it, or a scene in it
    ended_at INTEGER,
    UNIQUE (table_id, number)
);
CREATE UNIQUE INDEX open_session ON sessions (table_id) WHERE ended_at IS NULL;

CREATE TABLE characters (
    id INTEGER PRIMARY KEY,
    server_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    owner_id INTEGER NOT NULL,
    owner_name TEXT NOT NULL,
    name TEXT NOT NULL,
    improvised BOOLEAN NOT NULL,  -- made by a roll that had something to remember
    system TEXT NOT NULL,
    name_key TEXT NOT NULL,
    sheet SHEET TEXT NOT NULL,  -- last, so that a list never has to read past a long one
    UNIQUE (owner_id, server_id, name_key)
);
CREATE INDEX characters_by_server ON characters (server_id, owner_id, system);

CREATE TABLE roster (  -- who has been bound, or has rolled, at each table
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    character_id INTEGER NOT NULL REFERENCES characters ON DELETE CASCADE,
    owner_id INTEGER NOT NULL,
    system TEXT NOT NULL,
    bound BOOLEAN NOT NULL,
    npc BOOLEAN NOT NULL,
    PRIMARY KEY (table_id, character_id)
) WITHOUT ROWID;
CREATE UNIQUE INDEX binding ON roster (table_id, owner_id, system) WHERE bound;
CREATE INDEX roster_by_character ON roster (character_id);

CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    session_id INTEGER NOT NULL,
    caller_id INTEGER NOT NULL,
    channel_id INTEGER NOT NULL,
    audience_id INTEGER NOT NULL,
    system TEXT NOT NULL,
    roll TEXT NOT NULL,
    note TEXT NOT NULL,
    steps INTEGER NOT NULL,
    open_to_all BOOLEAN NOT NULL,
    closed BOOLEAN NOT NULL,
    message_id INTEGER
);
CREATE INDEX calls_by_table ON calls (table_id, session_id);
CREATE INDEX calls_by_caller ON calls (caller_id);

CREATE TABLE called (
    call_id INTEGER NOT NULL REFERENCES calls ON DELETE CASCADE,
    holder_id INTEGER NOT NULL,
    is_role BOOLEAN NOT NULL,
    character_id INTEGER NOT NULL,  -- 0 for whoever they usually play
    PRIMARY KEY (call_id, holder_id, character_id)
) WITHOUT ROWID;
CREATE INDEX called_by_holder ON called (holder_id);

CREATE TABLE rolls (
    id INTEGER PRIMARY KEY,
    server_id INTEGER NOT NULL,
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    session_id INTEGER NOT NULL,
    channel_id INTEGER NOT NULL,
    audience_id INTEGER NOT NULL,  -- the channel whose viewers may see it
    player_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    result RESULT TEXT NOT NULL,
    revision INTEGER NOT NULL,  -- the id of its latest change
    note TEXT NOT NULL,
    secret BOOLEAN NOT NULL,
    buttons BOOLEAN NOT NULL,
    character_id INTEGER,  -- stays when the character is deleted, so that nobody else pays
    proxy_id INTEGER,  -- the GM who rolled for the player
    proxy_name TEXT NOT NULL,
    call_id INTEGER,
    step INTEGER NOT NULL,
    offers_next_step BOOLEAN NOT NULL,
    void BOOLEAN NOT NULL,
    shown INTEGER NOT NULL,  -- the latest revision that reached Discord
    message_id INTEGER,
    reactions INTEGER NOT NULL  -- the highest keycap that the bot has added
);
CREATE INDEX rolls_by_table ON rolls (table_id);
CREATE INDEX rolls_by_player ON rolls (player_id, table_id);
CREATE INDEX rolls_by_character ON rolls (character_id, table_id) WHERE character_id IS NOT NULL;
CREATE INDEX rolls_by_proxy ON rolls (proxy_id) WHERE proxy_id IS NOT NULL;
CREATE INDEX rolls_by_call ON rolls (call_id) WHERE call_id IS NOT NULL;
CREATE INDEX rolls_by_message ON rolls (message_id) WHERE message_id IS NOT NULL;
CREATE INDEX revised_rolls ON rolls (revision) WHERE revision > id;
CREATE INDEX unseen_rolls ON rolls (revision) WHERE shown < revision;

CREATE TABLE ledger (
    id INTEGER PRIMARY KEY,
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    character_id INTEGER NOT NULL REFERENCES characters ON DELETE CASCADE,
    actor_id INTEGER NOT NULL,
    period_id INTEGER NOT NULL,  -- it counts while this is the session, scene, chapter or table
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    amount INTEGER NOT NULL,
    roll_id INTEGER REFERENCES rolls ON DELETE CASCADE,
    result_before RESULT TEXT,
    sheet_before SHEET TEXT,
    sheet_after SHEET TEXT
);
CREATE INDEX ledger_by_period ON ledger (character_id, period_id);
CREATE INDEX ledger_by_table ON ledger (table_id);
CREATE INDEX ledger_by_roll ON ledger (roll_id);
CREATE INDEX ledger_by_actor ON ledger (actor_id, table_id);

PRAGMA application_id = 0x54454e46;  -- TENF
