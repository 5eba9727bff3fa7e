CREATE TABLE scratch.tickets_backup AS
SELECT t.id, t.requester_email, t.topic, t.opened_at, t.solved_at
FROM raw.tickets t;
