CREATE TABLE marts.web_sessions AS
SELECT
    v.session_id,
    MAX(v.customer_id) AS customer_id,
    MIN(v.viewed_at) AS started_at,
    COUNT(*) AS page_count,
    BOOL_OR(v.path = '/checkout') AS reached_checkout
FROM staging.page_views v
GROUP BY v.session_id;
