"""Keep health and anomalies"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "anomalies",
        sa.Column("dataset_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("series_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("column_name", sa.Text(), nullable=True),
        sa.Column("value", sa.Float(), nullable=False),
        sa.Column("expected", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("dataset_id", "at", "series_id", name=op.f("anomalies_pk")),
    )
    op.create_table(
        "judged_series",
        sa.Column("dataset_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("until", sa.DateTime(timezone=True), nullable=False),
        sa.Column("checksum", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("dataset_id", name=op.f("judged_series_pk")),
    )
    op.create_table(
        "health_states",
        sa.Column("dataset_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("starts_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("dataset_id", "starts_at", name=op.f("health_states_pk")),
    )
    op.create_index(op.f("health_states_state_expires_at_ix"), "health_states", ["state", "expires_at"])
    op.create_index(
        "measurements_last_updated_ix",
        "measurements",
        ["name_id", "at"],
        postgresql_where=sa.text("name = 'last_updated'"),
    )
    op.execute(
        "INSERT INTO tasks (kind, subject_id, since, until, hops, queued_at) "
        "SELECT 'trust', id, '1000-01-01T00:00Z', '9000-01-01T00:00Z', 0, now() FROM datasets "
        "ON CONFLICT DO NOTHING"
    )
