# What arrives from outside the warehouse.
datasets:
  - namespace: s3://example-landing
    name: shop/orders
    kind: file
    source: true
    owner: shop-engineering
    description: The web shop's orders, exported each evening.
    properties: {format: parquet}
    columns:
      - {name: id, type: bigint}
      - {name: customer_id, type: bigint}
      - {name: status, type: text, description: "One of placed, shipped and cancelled."}
      - {name: discount_cents, type: integer}
      - {name: created_at, type: timestamp}

  - namespace: s3://example-landing
    name: shop/order_items
    kind: file
    source: true
    owner: shop-engineering
    description: One row for each product in an order.
    properties: {format: parquet}
    columns:
      - {name: order_id, type: bigint}
      - {name: product_id, type: bigint}
      - {name: quantity, type: integer}
      - {name: unit_price_cents, type: integer}

  - namespace: s3://example-landing
    name: shop/customers
    kind: file
    source: true
    owner: shop-engineering
    description: Every shop account, exported in full each evening.
    properties: {format: parquet}
    columns:
      - {name: id, type: bigint}
      - {name: email, type: text, tags: [pii]}
      - {name: full_name, type: text, tags: [pii]}
      - {name: phone, type: text, tags: [pii]}
      - {name: country, type: text}
      - {name: tenure, type: integer, description: Days since their first order.}
      - {name: newsletter, type: boolean, description: Whether they agreed to marketing mail.}
      - {name: created_at, type: timestamp}

  - namespace: s3://example-landing
    name: shop/products
    kind: file
    source: true
    owner: shop-engineering
    description: Coffees, grinders and brewers on sale now or in the past.
    properties: {format: parquet}
    columns:
      - {name: id, type: bigint}
      - {name: title, type: text}
      - {name: category, type: text}
      - {name: origin_country, type: text}
      - {name: cost_cents, type: integer}

  - namespace: s3://example-landing
    name: payments/settlements
    kind: file
    source: true
    owner: finance
    tags: [financial]
    description: Charges and refunds, as the payment provider settled them.
    properties: {format: csv}
    columns:
      - {name: id, type: text}
      - {name: order_id, type: bigint}
      - {name: direction, type: text, description: Either charge or refund.}
      - {name: amount_cents, type: integer}
      - {name: settled_at, type: timestamp}

  - namespace: s3://example-landing
    name: finance/vouchers.csv
    kind: file
    source: true
    owner: finance
    description: Paper vouchers typed in by hand, from before the shop handled discounts itself.
    columns:
      - {name: order_id, type: bigint}
      - {name: value_cents, type: integer}

  - namespace: kafka://events.example.com:9092
    name: shop.page_views
    kind: stream
    source: true
    owner: shop-engineering
    description: One message for each page shown in the web shop.
    columns:
      - {name: session_id, type: text}
      - {name: customer_id, type: bigint}
      - {name: path, type: text}
      - {name: referrer, type: text}
      - {name: ip_address, type: text, tags: [pii]}
      - {name: viewed_at, type: timestamp}

  - namespace: helpdesk://support.example.com
    name: tickets
    kind: api_object
    source: true
    owner: customer-care
    description: Support tickets in the helpdesk.
    columns:
      - {name: id, type: bigint}
      - {name: requester_email, type: text, tags: [pii]}
      - {name: topic, type: text}
      - {name: opened_at, type: timestamp}
      - {name: solved_at, type: timestamp}
