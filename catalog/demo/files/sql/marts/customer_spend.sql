CREATE TABLE marts.customer_spend AS
SELECT
    orders.customer_id,
    COUNT(*) AS orders_placed,
    SUM(orders.net_revenue) AS total_spent,
    MAX(orders.order_date) AS last_seen
FROM marts.fct_orders orders
GROUP BY orders.customer_id;
