CREATE VIEW staging.orders AS
SELECT o.id AS order_id, o.customer_id, o.discount_cents / 100.0 AS discount, o.created_at AS ordered_at
FROM raw.orders o
WHERE o.status <> 'cancelled';
