CREATE TABLE marts.fct_orders AS
WITH totals AS (
    SELECT i.order_id, SUM(i.amount) AS gross_revenue
    FROM staging.order_items i
    GROUP BY i.order_id
)
SELECT
    o.order_id,
    o.customer_id,
    CAST(o.ordered_at AS DATE) AS order_date,
    t.gross_revenue,
    t.gross_revenue - o.discount - COALESCE(v.value_cents, 0) / 100.0 - COALESCE(r.refunded, 0) AS net_revenue
FROM staging.orders o
JOIN totals t ON t.order_id = o.order_id
LEFT JOIN raw.vouchers v ON v.order_id = o.order_id
LEFT JOIN staging.refunds r ON r.order_id = o.order_id;
