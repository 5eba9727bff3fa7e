"""Keep inferred tags"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_QUEUE = """
    INSERT INTO tasks (kind, subject_id, since, until, hops, queued_at)
    SELECT DISTINCT '{}', id, timestamptz '1000-01-01 00:00Z', timestamptz '9000-01-01 00:00Z', 0, now()
    FROM ({}) subject (id)
"""
_EDITED = """SELECT subject_id FROM scopes
    WHERE subject_kind = 'dataset' AND (aspect = 'veto' OR speaker LIKE '%"origin":"curated"%')"""
# People's earlier removals must reach `flow_stops`, by a fold, before any tag flows.
QUEUEING = (_QUEUE.format("fold", _EDITED), _QUEUE.format("tags", "SELECT id FROM datasets"))


def upgrade() -> None:
    op.add_column("assignments", sa.Column("inherited_from", sa.BigInteger(), nullable=True))
    op.add_column("assignments", sa.Column("reason", sa.Text(), nullable=True))
    op.create_table(
        "flow_stops",
        sa.Column("valid_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("valid_to", sa.DateTime(timezone=True), nullable=True),
        sa.Column("dataset_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("column_id", sa.BigInteger(), nullable=True),
        sa.Column("stopped_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("dataset_id", "digest", name=op.f("flow_stops_pk")),
    )
    op.create_table(
        "holdings",
        sa.Column("dataset_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("column_id", sa.BigInteger(), nullable=False),
        sa.Column("label_id", sa.BigInteger(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("labelled_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("labelled_to", sa.DateTime(timezone=True), nullable=False),
        sa.Column("held_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("held_to", sa.DateTime(timezone=True), nullable=False),
        sa.Column("distance", sa.BigInteger(), nullable=False),
        sa.Column("origin_id", sa.BigInteger(), nullable=False),
        sa.Column("source_id", sa.BigInteger(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("dataset_id", "digest", name=op.f("holdings_pk")),
    )
    op.create_index(op.f("holdings_column_id_ix"), "holdings", ["column_id"], unique=False)
    for statement in QUEUEING:
        op.get_bind().exec_driver_sql(statement)
