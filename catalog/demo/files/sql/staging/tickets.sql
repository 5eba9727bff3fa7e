CREATE VIEW staging.tickets AS
SELECT t.id AS ticket_id, c.customer_id, t.topic, t.opened_at, t.solved_at
FROM raw.tickets t
LEFT JOIN staging.customers c ON c.email = LOWER(t.requester_email);
