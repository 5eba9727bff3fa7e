owners:
  - {name: data-platform, email: data-platform@example.com}
  - {name: shop-engineering, email: shop-engineering@example.com}
  - {name: analytics, email: analytics@example.com}
  - {name: finance, email: finance@example.com}
  - {name: marketing, email: marketing@example.com}
  - {name: customer-care, email: customer-care@example.com}
  - {name: data-science, email: data-science@example.com}

tags:
  - {name: pii, description: Identifies a person. Covered by erasure requests.}
  - {name: certified, description: Reviewed by its owner and safe to build on.}
  - {name: financial, description: Feeds the accounts. Tell finance before changing it.}

glossary:
  - name: Revenue
    definition: What customers paid for coffee and equipment, in euros, without VAT.
    synonyms: [turnover]
  - name: Gross Revenue
    parent: Revenue
    definition: Revenue at list price, before discounts and refunds.
    synonyms: [GMV]
  - name: Net Revenue
    parent: Revenue
    definition: Gross revenue less discounts and refunds. The figure in the board pack.
    synonyms: [takings]
  - name: Customer
    definition: Someone with a shop account, whether or not they have ordered.
    synonyms: [buyer, client]
  - name: Lifetime Value
    parent: Customer
    definition: All the net revenue from one customer so far.
    synonyms: [LTV, CLV]
  - name: Churn
    parent: Customer
    definition: A customer has churned after 90 days without an order.
    synonyms: [attrition]
  - name: Session
    definition: One visitor's page views, with no pause longer than 30 minutes.
    synonyms: [visit]
