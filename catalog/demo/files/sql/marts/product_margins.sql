CREATE TABLE marts.product_margins AS
SELECT
    p.product_id,
    p.product_name,
    p.category,
    SUM(i.quantity) AS units_sold,
    SUM(i.amount - i.quantity * p.unit_cost) AS margin
FROM staging.order_items i
JOIN staging.products p ON p.product_id = i.product_id
JOIN staging.orders o ON o.order_id = i.order_id
GROUP BY p.product_id, p.product_name, p.category;
