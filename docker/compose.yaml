# A Postgres for CATALOG_DATABASE_URL, reachable from this machine only. See docs/database.md.
name: lineage-catalog

services:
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
