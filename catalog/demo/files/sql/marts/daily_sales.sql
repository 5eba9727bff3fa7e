CREATE TABLE marts.daily_sales AS
SELECT o.order_date, c.country, COUNT(*) AS order_count, SUM(o.net_revenue) AS net_revenue
FROM marts.fct_orders o
JOIN marts.dim_customers c ON c.customer_id = o.customer_id
GROUP BY o.order_date, c.country;
