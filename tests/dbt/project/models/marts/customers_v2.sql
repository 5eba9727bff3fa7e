select c.customer_id, c.name, n.country, sum(o.amount) as spent
from {{ ref('stg_customers') }} c
left join {{ ref('countries') }} n on n.code = c.country_code
left join {{ ref('orders') }} o on o.customer_id = c.customer_id
group by 1, 2, 3
