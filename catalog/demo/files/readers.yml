# What people ask the warehouse, each morning or every few days.
- {user: dashboards, every: 1, sql: "SELECT order_date, country, net_revenue FROM marts.daily_sales"}
- {user: dashboards, every: 1, sql: "SELECT month, target_revenue FROM marts.sales_targets"}
- {user: finance_analyst, every: 2, sql: "SELECT SUM(net_revenue) FROM marts.fct_orders WHERE order_id > 1000"}
- {user: finance_analyst, every: 7, sql: "SELECT category, margin FROM marts.product_margins"}
- {user: marketing_analyst, every: 3, sql: "SELECT country, AVG(customer_tenure) FROM marts.dim_customers GROUP BY 1"}
- {user: marketing_analyst, every: 7, sql: "SELECT email, full_name FROM staging.customers WHERE newsletter"}
- {user: support_lead, every: 5, sql: "SELECT requester_email, topic FROM raw.tickets WHERE solved_at IS NULL"}
