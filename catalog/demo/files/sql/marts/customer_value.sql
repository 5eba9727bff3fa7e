CREATE TABLE marts.customer_value AS
SELECT
    o.customer_id,
    COUNT(*) AS order_count,
    SUM(o.net_revenue) AS lifetime_value,
    MAX(o.order_date) AS last_order_date
FROM marts.fct_orders o
GROUP BY o.customer_id;
