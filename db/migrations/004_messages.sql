-- A card is stale while shown < revision. digest is a checksum of what it last displayed.
ALTER TABLE rolls ADD COLUMN digest INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rolls ADD COLUMN expected_reactions INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rolls ADD COLUMN repriced INTEGER NOT NULL DEFAULT 0;  -- a revision that raised prices
ALTER TABLE rolls ADD COLUMN warning TEXT NOT NULL DEFAULT '';  -- why a reaction spent nothing
UPDATE rolls SET expected_reactions = reactions WHERE reactions;
UPDATE rolls SET repriced = revision WHERE shown < revision;
CREATE INDEX rolls_missing_reactions ON rolls (id) WHERE reactions < expected_reactions;

ALTER TABLE calls ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE calls ADD COLUMN shown INTEGER NOT NULL DEFAULT 0;
ALTER TABLE calls ADD COLUMN digest INTEGER NOT NULL DEFAULT 0;
UPDATE calls SET revision = id, shown = id;
CREATE INDEX stale_calls ON calls (id) WHERE shown < revision;
CREATE INDEX calls_by_message ON calls (message_id) WHERE message_id IS NOT NULL;

ALTER TABLE called ADD COLUMN name TEXT NOT NULL DEFAULT '';
UPDATE called SET name = coalesce(
    (SELECT name FROM characters WHERE id = character_id),
    (SELECT max(owner_name) FROM characters WHERE owner_id = holder_id AND server_id = (
        SELECT server_id FROM tables WHERE id = (SELECT table_id FROM calls WHERE id = call_id)
    )),
    ''
);

CREATE TABLE notices (  -- public messages that are sent once. A row is deleted when it is sent
    id INTEGER PRIMARY KEY,
    server_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    channel_id INTEGER NOT NULL,
    actor_id INTEGER NOT NULL,
    body NOTICE TEXT NOT NULL,
    reply_to INTEGER
);
CREATE INDEX notices_by_server ON notices (server_id);
CREATE INDEX notices_by_actor ON notices (actor_id);
