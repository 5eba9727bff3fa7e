version: 2

groups:
  - name: finance
    owner: {name: Finance, email: finance@example.com}

models:
  - name: orders
    description: One row for each paid order.
    config:
      group: finance
      access: public
      meta: {tier: gold}
    columns:
      - name: order_id
        data_tests: [unique]
      - name: customer_id
        data_tests:
          - relationships:
              arguments: {to: "ref('stg_customers')", field: customer_id}

  - name: customers
    latest_version: 2
    columns:
      - {name: customer_id, data_type: integer}
      - {name: name, data_type: text}
      - name: country
        data_type: text
        data_tests:
          - not_null:
              config: {severity: warn}
      - {name: spent, data_type: numeric}
    versions:
      - v: 1
        deprecation_date: 2099-01-01
        columns:
          - {include: all, exclude: [country, spent]}
      - v: 2
        config:
          contract: {enforced: true, alias_types: false}

exposures:
  - name: loyalty
    label: Loyalty dashboard
    type: dashboard
    maturity: high
    url: https://bi.example.com/loyalty
    owner: {name: Marketing, email: marketing@example.com}
    depends_on: ["ref('best_customers')"]
