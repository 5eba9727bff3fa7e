CREATE TABLE ml.customer_features AS
WITH visits AS (
    SELECT s.customer_id, MAX(s.started_at) AS last_visit_at
    FROM marts.web_sessions s
    GROUP BY s.customer_id
)
SELECT
    c.customer_id,
    c.country,
    CURRENT_DATE - c.signup_date AS tenure_days,
    CURRENT_DATE - v.last_order_date AS days_since_order,
    v.lifetime_value,
    w.last_visit_at
FROM marts.dim_customers c
LEFT JOIN marts.customer_value v ON v.customer_id = c.customer_id
LEFT JOIN visits w ON w.customer_id = c.customer_id;
