-- Whether the character is an NPC at a table that it joins later.
ALTER TABLE characters ADD COLUMN npc BOOLEAN NOT NULL DEFAULT 0;
UPDATE characters SET npc = 1 WHERE id IN (SELECT character_id FROM roster WHERE npc);

-- Set for a user who is not a GM of the table in spite of Manage Server.
ALTER TABLE gms ADD COLUMN excluded BOOLEAN NOT NULL DEFAULT 0;

-- Whether @everyone could view the channel. Unknown for existing rolls, so they get 0.
ALTER TABLE rolls ADD COLUMN public BOOLEAN NOT NULL DEFAULT 0;
-- Whether the channel was told of this secret roll.
ALTER TABLE rolls ADD COLUMN announced BOOLEAN NOT NULL DEFAULT 0;
ALTER TABLE rolls ADD COLUMN npc BOOLEAN NOT NULL DEFAULT 0;

UPDATE rolls SET npc = 1
WHERE (table_id, character_id) IN (SELECT table_id, character_id FROM roster WHERE npc);
UPDATE rolls SET announced = 1
WHERE secret AND proxy_id IS NULL
    AND (table_id, character_id) IN (SELECT table_id, character_id FROM roster WHERE NOT npc);
