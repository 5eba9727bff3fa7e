version: 2

sources:
  - name: till
    schema: raw
    loader: nightly copy
    tables:
      - name: customers
        description: Everyone with a loyalty card.
        columns:
          - name: email
            config:
              meta: {contains_pii: true}
      - name: orders
        config:
          loaded_at_field: ordered_at
          freshness:
            warn_after: {count: 12, period: hour}
            error_after: {count: 36500, period: day}
        columns:
          - name: customer_id
            data_tests:
              - relationships:
                  arguments: {to: "source('till', 'customers')", field: id}
