CREATE VIEW staging.page_views AS
SELECT v.session_id, v.customer_id, v.path, v.referrer, v.viewed_at
FROM raw.page_views v;
