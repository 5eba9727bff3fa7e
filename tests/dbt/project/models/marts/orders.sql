{{ config(materialized='incremental', unique_key='order_id', alias='fct_orders') }}

select 'till' as channel, order_id, customer_id, amount, ordered_at
from {{ ref('paid_orders') }}
{% if is_incremental() %}
where ordered_at > (select max(ordered_at) from {{ this }})
{% endif %}
