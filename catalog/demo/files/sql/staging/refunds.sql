CREATE VIEW staging.refunds AS
SELECT s.order_id, SUM(s.amount_cents) / 100.0 AS refunded
FROM raw.settlements s
WHERE s.direction = 'refund'
GROUP BY s.order_id;
