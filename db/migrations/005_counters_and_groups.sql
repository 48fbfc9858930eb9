CREATE TABLE counters (  -- one row for each version, so that a change can be undone
    id INTEGER PRIMARY KEY,
    character_id INTEGER REFERENCES characters ON DELETE CASCADE,
    owner_table_id INTEGER REFERENCES tables ON DELETE CASCADE,  -- set for a table's own counter
    change_id INTEGER NOT NULL,  -- shared by the rows, and any sheet change, of one action
    table_id INTEGER NOT NULL,  -- where it was changed. A character's counter outlives that table
    actor_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    value INTEGER NOT NULL,
    maximum INTEGER,
    refill TEXT NOT NULL,
    period_id INTEGER,  -- once this scene, session or chapter is over, the value is the maximum
    removed BOOLEAN NOT NULL,
    description TEXT NOT NULL,
    replaced_by INTEGER,  -- the change_id of the next version
    created_at INTEGER NOT NULL
);
CREATE INDEX counters_by_character ON counters (character_id, replaced_by);
CREATE INDEX counters_by_owner_table ON counters (owner_table_id, replaced_by);
CREATE INDEX counters_by_table ON counters (table_id);
CREATE INDEX counters_by_actor ON counters (actor_id, table_id);

ALTER TABLE roster ADD COLUMN retired BOOLEAN NOT NULL DEFAULT 0;

ALTER TABLE rolls ADD COLUMN group_id INTEGER;  -- the first roll of several that share its card
ALTER TABLE rolls ADD COLUMN corrected BOOLEAN NOT NULL DEFAULT 0;
CREATE INDEX rolls_by_group ON rolls (group_id) WHERE group_id IS NOT NULL;

ALTER TABLE calls ADD COLUMN pinged BOOLEAN NOT NULL DEFAULT 0;  -- the caller, on completion
ALTER TABLE called ADD COLUMN npc BOOLEAN NOT NULL DEFAULT 0;
ALTER TABLE called ADD COLUMN answer_id INTEGER NOT NULL DEFAULT 0;  -- for a role: a member's roll
