select id as order_id, customer_id, {{ to_euros('cents') }} as amount, status, ordered_at
from {{ source('till', 'orders') }}
