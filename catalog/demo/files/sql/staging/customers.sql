CREATE VIEW staging.customers AS
SELECT
    c.id AS customer_id,
    LOWER(TRIM(c.email)) AS email,
    c.full_name,
    UPPER(c.country) AS country,
    c.tenure AS customer_tenure,
    c.newsletter,
    c.created_at AS signed_up_at
FROM raw.customers c;
