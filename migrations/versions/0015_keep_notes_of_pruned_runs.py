"""Keep notes of pruned runs"""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "pruned_runs",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("job_id", sa.BigInteger(), nullable=False),
        sa.Column("group_id", sa.BigInteger(), nullable=False),
        sa.Column("first_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("likeness", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pruned_runs_pk")),
    )
    op.create_index(op.f("pruned_runs_job_id_first_at_ix"), "pruned_runs", ["job_id", "first_at"])
    op.create_table(
        "pruned_writes",
        sa.Column("name_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("run_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("version", sa.Text(), nullable=True),
        sa.Column("rows", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("name_id", "at", "run_id", name=op.f("pruned_writes_pk")),
    )
