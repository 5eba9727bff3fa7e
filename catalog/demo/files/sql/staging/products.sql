CREATE VIEW staging.products AS
SELECT p.id AS product_id, p.title AS product_name, p.category, p.cost_cents / 100.0 AS unit_cost
FROM raw.products p;
