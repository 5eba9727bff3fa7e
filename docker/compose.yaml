# The catalog and its Postgres, reachable from this machine only. See docs/operations.md.
# The server does not start until there is a token:
#   docker compose run --rm -T catalog token create ops --role admin
name: lineage-catalog

services:
  catalog:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        # Kept in .env, they outlast the next build.
        EXTRAS: ${EXTRAS:-oidc}
    environment:
      CATALOG_DATABASE_URL: postgresql://catalog@postgres:5432/catalog
      # Outside the URL, a password needs no escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the catalog's database}
    ports:
      - 127.0.0.1:${CATALOG_PORT:-8000}:8000
    depends_on:
      postgres:
        condition: service_healthy
    # Its health check is the image's.
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Longer than CATALOG_SHUTDOWN_SECONDS.
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    command: [postgres, -c, jit=off, -c, random_page_cost=1.1, -c, default_toast_compression=lz4]
    environment:
      POSTGRES_USER: catalog
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the catalog's database}
      POSTGRES_DB: catalog
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    volumes:
      - data:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # Over TCP: while it initialises, the image runs a temporary server on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=catalog]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
