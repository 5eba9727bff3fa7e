CREATE VIEW staging.order_items AS
SELECT i.order_id, i.product_id, i.quantity, i.quantity * i.unit_price_cents / 100.0 AS amount
FROM raw.order_items i;
