CREATE TABLE marts.dim_customers AS
SELECT
    c.customer_id,
    MD5(c.email) AS email_hash,
    c.country,
    c.customer_tenure,
    CAST(c.signed_up_at AS DATE) AS signup_date
FROM staging.customers c;
