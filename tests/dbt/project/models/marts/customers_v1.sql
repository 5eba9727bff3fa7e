-- depends_on: {{ ref('countries') }}
select customer_id, name from {{ ref('stg_customers') }}
