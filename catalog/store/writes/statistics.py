"""Keep the planner's statistics abreast of a bulk load."""

from catalog.store.database import Connection


async def analyze_grown_tables(connection: Connection) -> None:
    """Autovacuum comes too late for a command's short-lived server, and for plans made on empty tables."""
    grown = await connection.fetch(
        """
        SELECT oid::regclass::text FROM pg_class
        WHERE relkind = 'r' AND pg_has_role(relowner, 'USAGE')
          AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'sightings'::regclass)
          AND pg_relation_size(oid) / current_setting('block_size')::int > 4 * relpages + 16
        """
    )
    if grown:
        # A small sample serves, as nearly every condition is on a hash.
        await connection.execute("SET LOCAL default_statistics_target = 20")
        await connection.execute(f"ANALYZE (SKIP_LOCKED) {', '.join(row[0] for row in grown)}")
