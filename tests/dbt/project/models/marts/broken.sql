{{ config(enabled=var('break', false)) }}

select order_id / 0 as oops from {{ ref('stg_orders') }}
