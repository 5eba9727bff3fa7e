# What people know about the warehouse. Its columns and lineage come from the SQL and the runs.
namespace: postgres://warehouse.example.com:5432
datasets:
  - name: dwh.raw.orders
    kind: table
    owner: data-platform
    description: Orders as the shop exported them.
    properties: {freshness.warn_after: 30h, freshness.error_after: 2d}
  - {name: dwh.raw.order_items, kind: table, owner: data-platform, description: Order lines as exported.}
  - {name: dwh.raw.products, kind: table, owner: data-platform, description: Products as exported.}
  - name: dwh.raw.settlements
    kind: table
    owner: data-platform
    tags: [financial]
    properties: {freshness.warn_after: 30h, freshness.error_after: 4d}
  - {name: dwh.raw.vouchers, kind: table, owner: finance, deprecated: true, description: Being phased out.}
  - name: dwh.raw.customers
    kind: table
    owner: data-platform
    description: Shop accounts as exported. Only the loader and the staging views may read it.
    columns:
      - {name: email, tags: [pii]}
      - {name: full_name, tags: [pii]}
      - {name: phone, tags: [pii]}
  - name: dwh.raw.page_views
    kind: table
    owner: data-platform
    description: An external table over the page views in the lake.
    columns:
      - {name: ip_address, tags: [pii]}
  - name: dwh.raw.tickets
    kind: table
    owner: data-platform
    columns:
      - {name: requester_email, tags: [pii]}

  - {name: dwh.staging.orders, owner: analytics, description: "Orders that were not cancelled, in euros."}
  - {name: dwh.staging.order_items, owner: analytics, description: Order lines with their value in euros.}
  - {name: dwh.staging.products, owner: analytics, description: Products with their cost in euros.}
  - {name: dwh.staging.refunds, owner: analytics, tags: [financial], description: Refunds for each order.}
  - {name: dwh.staging.page_views, owner: analytics, description: Page views without the visitor's address.}
  - {name: dwh.staging.tickets, owner: analytics, description: Tickets matched to the customer who wrote in.}
  - name: dwh.staging.customers
    owner: analytics
    terms: [Customer]
    description: Shop accounts with tidied addresses and country codes.
    columns:
      - {name: email, tags: [pii]}
      - {name: full_name, tags: [pii]}

  - name: dwh.marts.dim_customers
    owner: analytics
    tags: [certified]
    terms: [Customer]
    description: One row for each customer, with nothing that names them.
    columns:
      - {name: email_hash, description: "A hash of the address, for matching without revealing it."}
      - {name: country, description: "Where they live, as a two-letter code."}
  - name: dwh.marts.fct_orders
    owner: analytics
    tags: [certified, financial]
    description: One row for each order, with its revenue. Start here for any question about money.
    columns:
      - {name: gross_revenue, terms: [Gross Revenue]}
      - {name: net_revenue, terms: [Net Revenue], description: "In euros, after discounts and refunds."}
  - name: dwh.marts.daily_sales
    owners: [{name: finance, role: business}, {name: analytics, role: technical}]
    tags: [certified, financial]
    terms: [Revenue]
    description: Orders and revenue for each day and country.
    properties: {freshness.warn_after: 30h, freshness.error_after: 2d}
    columns:
      - {name: net_revenue, terms: [Net Revenue]}
  - name: dwh.marts.product_margins
    owner: finance
    tags: [financial]
    description: Units sold and margin for each product.
  - name: dwh.marts.customer_value
    owner: marketing
    terms: [Lifetime Value]
    description: What each customer has spent, and when they last ordered.
    columns:
      - {name: lifetime_value, terms: [Lifetime Value]}
  - {name: dwh.marts.customer_spend, owner: finance, description: What each customer has paid us.}
  - name: dwh.marts.web_sessions
    owner: marketing
    terms: [Session]
    description: One row for each visit to the shop, and whether it reached the checkout.
  - name: dwh.marts.support_load
    owner: customer-care
    description: Tickets and hours to solve them, by day and topic.
  - name: dwh.marts.sales_targets
    kind: table
    description: Monthly targets. Nobody has recorded where these come from.
    columns:
      - {name: month, type: date}
      - {name: country, type: text}
      - {name: target_revenue, type: numeric}

  - name: dwh.scratch.tickets_backup
    description: Made before a change of helpdesk, and never cleared away.
    columns:
      - {name: requester_email, tags: [pii]}
  - name: dwh.scratch.fair_stands
    kind: table
    owner: marketing
    description: Stands booked at coffee fairs, typed in once.
    columns:
      - {name: fair, type: text}
      - {name: cost, type: numeric}

  - name: dwh.ml.customer_features
    kind: feature_set
    owner: data-science
    description: What the churn model knows about each customer.
  - name: dwh.ml.churn_scores
    kind: table
    owner: data-science
    terms: [Churn]
    description: The chance that each customer will stop ordering.
    columns:
      - {name: customer_id, type: bigint}
      - {name: churn_probability, type: real}
      - {name: scored_at, type: timestamp}
