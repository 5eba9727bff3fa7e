bakery:
  target: prod
  outputs:
    prod: &prod
      type: postgres
      host: "{{ env_var('BAKERY_HOST', 'localhost') }}"
      port: "{{ env_var('BAKERY_PORT', '5432') | as_number }}"
      user: "{{ env_var('BAKERY_USER') }}"
      password: "{{ env_var('DBT_ENV_SECRET_BAKERY_PASSWORD', '') }}"
      dbname: "{{ env_var('BAKERY_DATABASE', 'bakery') }}"
      schema: analytics
      threads: 2
    dev:
      <<: *prod
      schema: dev
