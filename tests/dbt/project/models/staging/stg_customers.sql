with customers as (
    select * from {{ source('till', 'customers') }}
)

select id as customer_id, name, md5(email) as email_hash, country_code, updated_at
from customers
