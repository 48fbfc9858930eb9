-- Ids give the order of rows. They cannot give the time, since they never go back with the clock.
ALTER TABLE rolls ADD COLUMN created_at INTEGER NOT NULL DEFAULT 0;  -- Unix time, in seconds
ALTER TABLE ledger ADD COLUMN created_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE calls ADD COLUMN created_at INTEGER NOT NULL DEFAULT 0;

UPDATE rolls SET created_at = id / 1000000;
UPDATE ledger SET created_at = id / 1000000;
UPDATE calls SET created_at = id / 1000000;
