"""Create the catalog"""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
    op.create_table(
        "assignments",
        sa.Column("valid_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("valid_to", sa.DateTime(timezone=True), nullable=True),
        sa.Column("holder_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("subject_id", sa.BigInteger(), nullable=False),
        sa.Column("subject_kind", sa.Text(), nullable=False),
        sa.Column("label_id", sa.BigInteger(), nullable=False),
        sa.Column("label_kind", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=True),
        sa.Column("authority", sa.Integer(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("sort_key", sa.Text(collation="C"), nullable=False),
        sa.PrimaryKeyConstraint("holder_id", "digest", name=op.f("assignments_pk")),
    )
    op.create_index(
        op.f("assignments_label_id_subject_kind_sort_key_holder_id_ix"),
        "assignments",
        ["label_id", "subject_kind", "sort_key", "holder_id"],
        unique=False,
    )
    op.create_table(
        "audit_log",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("edit", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("actor_id", sa.BigInteger(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("entity_kind", sa.Text(), nullable=True),
        sa.Column("subject_id", sa.BigInteger(), nullable=True),
        sa.Column("column_id", sa.BigInteger(), nullable=True),
        sa.Column("urn", sa.Text(), nullable=True),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("old_value", sa.Text(), nullable=True),
        sa.Column("new_value", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("audit_log_pk")),
    )
    op.create_index(op.f("audit_log_actor_id_id_ix"), "audit_log", ["actor_id", "id"], unique=False)
    op.create_index(op.f("audit_log_at_ix"), "audit_log", ["at"], unique=False)
    op.create_index(op.f("audit_log_subject_id_id_ix"), "audit_log", ["subject_id", "id"], unique=False)
    op.create_table(
        "changes",
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("subject_kind", sa.Text(), nullable=False),
        sa.Column("subject_id", sa.BigInteger(), nullable=False),
        sa.Column("namespace", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kinds", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("changes_pk")),
    )
    op.create_table(
        "checks",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("name_id", sa.BigInteger(), nullable=False),
        sa.Column("column_name", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("run_id", sa.BigInteger(), nullable=True),
        sa.Column("origin_ids", postgresql.ARRAY(sa.BigInteger()), nullable=False),
        sa.Column("failed", sa.Boolean(), nullable=False),
        sa.Column("severity", sa.Text(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("checks_pk")),
    )
    op.create_index(op.f("checks_name_id_at_ix"), "checks", ["name_id", "at"], unique=False)
    op.create_table(
        "claims",
        sa.Column("valid_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("valid_to", sa.DateTime(timezone=True), nullable=True),
        sa.Column("target_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("speaker_id", sa.BigInteger(), nullable=False),
        sa.Column("evidence", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("job_id", sa.BigInteger(), nullable=True),
        sa.Column("file", sa.Text(), nullable=True),
        sa.Column("operation", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("target_id", "digest", name=op.f("claims_pk")),
    )
    op.create_index(
        op.f("claims_job_id_ix"),
        "claims",
        ["job_id"],
        unique=False,
        postgresql_where=sa.text("job_id IS NOT NULL"),
    )
    op.create_table(
        "column_claims",
        sa.Column("valid_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("valid_to", sa.DateTime(timezone=True), nullable=True),
        sa.Column("target_dataset_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=True),
        sa.Column("source_dataset_id", sa.BigInteger(), nullable=False),
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("speaker_id", sa.BigInteger(), nullable=False),
        sa.Column("direct", sa.Boolean(), nullable=False),
        sa.Column("subtype", sa.Text(), nullable=True),
        sa.Column("expression", sa.Text(), nullable=True),
        sa.Column("masking", sa.Boolean(), nullable=True),
        sa.Column("mark", sa.BigInteger(), nullable=False),
        sa.Column("source_name", sa.Text(), nullable=False),
        sa.Column("parsed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("target_dataset_id", "digest", name=op.f("column_claims_pk")),
    )
    op.create_table(
        "column_edges",
        sa.Column("valid_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("valid_to", sa.DateTime(timezone=True), nullable=True),
        sa.Column("target_dataset_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("target_id", sa.BigInteger(), nullable=True),
        sa.Column("source_dataset_id", sa.BigInteger(), nullable=False),
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("direct", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("target_dataset_id", "digest", name=op.f("column_edges_pk")),
    )
    op.create_index(
        op.f("column_edges_source_id_valid_from_ix"),
        "column_edges",
        ["source_id", "valid_from"],
        unique=False,
    )
    op.create_index(
        op.f("column_edges_target_dataset_id_ix"),
        "column_edges",
        ["target_dataset_id"],
        unique=False,
        postgresql_where=sa.text("target_id IS NULL"),
    )
    op.create_index(
        op.f("column_edges_target_id_valid_from_ix"),
        "column_edges",
        ["target_id", "valid_from"],
        unique=False,
    )
    op.create_table(
        "column_mentions",
        sa.Column("dataset_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("column_id", sa.BigInteger(), nullable=False),
        sa.Column("parsed", sa.Boolean(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("dataset_id", "digest", name=op.f("column_mentions_pk")),
    )
    op.create_table(
        "column_states",
        sa.Column("valid_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("valid_to", sa.DateTime(timezone=True), nullable=True),
        sa.Column("dataset_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("column_id", sa.BigInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("data_type", sa.Text(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("dataset_id", "digest", name=op.f("column_states_pk")),
    )
    op.create_index(op.f("column_states_column_id_ix"), "column_states", ["column_id"], unique=False)
    op.create_table(
        "columns",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("dataset_id", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("name_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("columns_pk")),
    )
    op.create_index(op.f("columns_dataset_id_ix"), "columns", ["dataset_id"], unique=False)
    op.create_index(op.f("columns_name_id_ix"), "columns", ["name_id"], unique=False)
    op.create_table(
        "dataset_names",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("namespace", sa.Text(collation="C"), nullable=False),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("tail", sa.Text(collation="C"), nullable=False),
        sa.Column("dataset_id", sa.BigInteger(), nullable=False),
        sa.Column("mentioned_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("dataset_names_pk")),
    )
    op.create_index(op.f("dataset_names_dataset_id_ix"), "dataset_names", ["dataset_id"], unique=False)
    op.create_index(op.f("dataset_names_tail_ix"), "dataset_names", ["tail"], unique=False)
    op.create_table(
        "dataset_states",
        sa.Column("valid_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("valid_to", sa.DateTime(timezone=True), nullable=True),
        sa.Column("dataset_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("display_name", sa.Text(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("properties", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.Column("deprecation_note", sa.Text(), nullable=True),
        sa.Column("successor_id", sa.BigInteger(), nullable=True),
        sa.Column("lineage_status", sa.Text(), nullable=False),
        sa.Column("problems", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("coverage", sa.Float(), nullable=False),
        sa.Column("transparency", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("dataset_id", "digest", name=op.f("dataset_states_pk")),
    )
    op.create_index(
        op.f("dataset_states_dataset_id_ix"),
        "dataset_states",
        ["dataset_id"],
        unique=False,
        postgresql_where=sa.text("status = 'DROPPED' AND valid_to IS NULL"),
    )
    op.create_index(
        op.f("dataset_states_properties_ix"),
        "dataset_states",
        ["properties"],
        unique=False,
        postgresql_using="gin",
    )
    op.create_index(
        op.f("dataset_states_valid_from_dataset_id_ix"),
        "dataset_states",
        ["valid_from", "dataset_id"],
        unique=False,
    )
    op.create_table(
        "datasets",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("namespace", sa.Text(collation="C"), nullable=False),
        sa.Column("namespace_id", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("platform", sa.Text(), nullable=True),
        sa.Column("sort_key", sa.Text(collation="C"), nullable=False),
        sa.Column("aliases", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("folder", sa.Text(collation="C"), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("datasets_pk")),
    )
    op.create_index(
        op.f("datasets_folder_sort_key_id_ix"), "datasets", ["folder", "sort_key", "id"], unique=False
    )
    op.create_index(
        op.f("datasets_namespace_id_sort_key_id_ix"),
        "datasets",
        ["namespace_id", "sort_key", "id"],
        unique=False,
    )
    op.create_index(op.f("datasets_sort_key_id_ix"), "datasets", ["sort_key", "id"], unique=False)
    op.create_table(
        "documents",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("documents_pk")),
    )
    op.create_table(
        "edges",
        sa.Column("valid_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("valid_to", sa.DateTime(timezone=True), nullable=True),
        sa.Column("target_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("target_id", "digest", name=op.f("edges_pk")),
    )
    op.create_index(
        op.f("edges_source_id_valid_from_ix"),
        "edges",
        ["source_id", "valid_from"],
        unique=False,
        postgresql_include=["valid_to", "target_id"],
    )
    op.create_table(
        "events",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("run_id", sa.BigInteger(), nullable=True),
        sa.Column("origin_ids", postgresql.ARRAY(sa.BigInteger()), nullable=False),
        sa.Column("name_ids", postgresql.ARRAY(sa.BigInteger()), nullable=False),
        sa.Column("arrived_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("events_pk")),
    )
    op.create_index(op.f("events_run_id_ix"), "events", ["run_id"], unique=False)
    op.create_table(
        "exclusions",
        sa.Column("holder_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("name_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("holder_id", "name_id", name=op.f("exclusions_pk")),
    )
    op.create_table(
        "job_links",
        sa.Column("valid_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("valid_to", sa.DateTime(timezone=True), nullable=True),
        sa.Column("job_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("other_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("job_id", "digest", name=op.f("job_links_pk")),
    )
    op.create_index(
        op.f("job_links_other_id_valid_from_ix"), "job_links", ["other_id", "valid_from"], unique=False
    )
    op.create_table(
        "job_states",
        sa.Column("valid_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("valid_to", sa.DateTime(timezone=True), nullable=True),
        sa.Column("job_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("code", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("parent_id", sa.BigInteger(), nullable=True),
        sa.Column("properties", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.Column("retired_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("job_id", "digest", name=op.f("job_states_pk")),
    )
    op.create_index(op.f("job_states_parent_id_ix"), "job_states", ["parent_id"], unique=False)
    op.create_table(
        "jobs",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("namespace", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("tail", sa.Text(collation="C"), nullable=False),
        sa.Column("sort_key", sa.Text(collation="C"), nullable=False),
        sa.Column("first_seen", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("jobs_pk")),
    )
    op.create_index(op.f("jobs_sort_key_id_ix"), "jobs", ["sort_key", "id"], unique=False)
    op.create_index(op.f("jobs_tail_ix"), "jobs", ["tail"], unique=False)
    op.create_table(
        "label_redirects",
        sa.Column("valid_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("valid_to", sa.DateTime(timezone=True), nullable=True),
        sa.Column("label_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("new_name", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("label_id", "digest", name=op.f("label_redirects_pk")),
    )
    op.create_table(
        "label_states",
        sa.Column("valid_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("valid_to", sa.DateTime(timezone=True), nullable=True),
        sa.Column("label_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("parent_id", sa.BigInteger(), nullable=True),
        sa.Column("synonyms", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("owner_kind", sa.Text(), nullable=True),
        sa.Column("contacts", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.Column("related_ids", postgresql.ARRAY(sa.BigInteger()), nullable=False),
        sa.PrimaryKeyConstraint("label_id", "digest", name=op.f("label_states_pk")),
    )
    op.create_index(op.f("label_states_parent_id_ix"), "label_states", ["parent_id"], unique=False)
    op.create_index(
        op.f("label_states_related_ids_ix"),
        "label_states",
        ["related_ids"],
        unique=False,
        postgresql_using="gin",
    )
    op.create_table(
        "labels",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("sort_key", sa.Text(collation="C"), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("labels_pk")),
    )
    op.create_index(op.f("labels_kind_sort_key_id_ix"), "labels", ["kind", "sort_key", "id"], unique=False)
    op.create_table(
        "measurements",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("name_id", sa.BigInteger(), nullable=False),
        sa.Column("column_name", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("run_id", sa.BigInteger(), nullable=True),
        sa.Column("origin_ids", postgresql.ARRAY(sa.BigInteger()), nullable=False),
        sa.Column("value", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("measurements_pk")),
    )
    op.create_index(op.f("measurements_name_id_at_ix"), "measurements", ["name_id", "at"], unique=False)
    op.create_table(
        "name_links",
        sa.Column("name_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("other_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name_id", "digest", name=op.f("name_links_pk")),
    )
    op.create_index(op.f("name_links_other_id_ix"), "name_links", ["other_id"], unique=False)
    op.create_table(
        "prefix_aliases",
        sa.Column("document_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("namespace", sa.Text(), nullable=False),
        sa.Column("prefix", sa.Text(), nullable=False),
        sa.Column("other_namespace", sa.Text(), nullable=False),
        sa.Column("other_prefix", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("document_id", "digest", name=op.f("prefix_aliases_pk")),
    )
    op.create_table(
        "prefix_links",
        sa.Column("name_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("other_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name_id", "digest", name=op.f("prefix_links_pk")),
    )
    op.create_index(op.f("prefix_links_other_id_ix"), "prefix_links", ["other_id"], unique=False)
    op.create_table(
        "rejected_events",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("arrived_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("place", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("rejected_events_pk")),
    )
    op.create_index(
        op.f("rejected_events_arrived_at_id_ix"), "rejected_events", ["arrived_at", "id"], unique=False
    )
    op.create_table(
        "run_datasets",
        sa.Column("run_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("name_id", sa.BigInteger(), nullable=False),
        sa.Column("is_output", sa.Boolean(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("failed", sa.Boolean(), nullable=True),
        sa.Column("version", sa.Text(), nullable=True),
        sa.Column("rows", sa.BigInteger(), nullable=True),
        sa.Column("bytes", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("run_id", "digest", name=op.f("run_datasets_pk")),
    )
    op.create_index(
        op.f("run_datasets_name_id_is_output_at_ix"),
        "run_datasets",
        ["name_id", "is_output", "at"],
        unique=False,
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("job_id", sa.BigInteger(), nullable=False),
        sa.Column("run_id", sa.Text(), nullable=False),
        sa.Column("parent_id", sa.BigInteger(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("first_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("triggered_by", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("rows_written", sa.BigInteger(), nullable=True),
        sa.Column("bytes_written", sa.BigInteger(), nullable=True),
        sa.Column("names_outputs", sa.Boolean(), nullable=False),
        sa.Column("origin_ids", postgresql.ARRAY(sa.BigInteger()), nullable=False),
        sa.Column("report_ids", postgresql.ARRAY(sa.BigInteger()), nullable=False),
        sa.Column("facets", sa.Text(), nullable=False),
        sa.Column("memory", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("runs_pk")),
    )
    op.create_index(op.f("runs_first_at_id_ix"), "runs", ["first_at", "id"], unique=False)
    op.create_index(
        op.f("runs_job_id_ended_at_ix"),
        "runs",
        ["job_id", "ended_at"],
        unique=False,
        postgresql_where=sa.text("state = 'FAILED' AND NOT names_outputs"),
    )
    op.create_index(op.f("runs_job_id_first_at_id_ix"), "runs", ["job_id", "first_at", "id"], unique=False)
    op.create_index(
        op.f("runs_parent_id_ix"),
        "runs",
        ["parent_id"],
        unique=False,
        postgresql_where=sa.text("parent_id IS NOT NULL"),
    )
    op.create_index(op.f("runs_run_id_ix"), "runs", ["run_id"], unique=False, postgresql_using="hash")
    op.create_table(
        "schema_versions",
        sa.Column("dataset_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("valid_from", sa.DateTime(timezone=True), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("complete", sa.Boolean(), nullable=False),
        sa.Column("columns", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.Column("changes", postgresql.JSONB(astext_type=sa.Text()), nullable=False),
        sa.PrimaryKeyConstraint("dataset_id", "digest", name=op.f("schema_versions_pk")),
    )
    op.create_table(
        "scopes",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("subject_id", sa.BigInteger(), nullable=False),
        sa.Column("subject_kind", sa.Text(), nullable=False),
        sa.Column("aspect", sa.Text(), nullable=False),
        sa.Column("speaker_id", sa.BigInteger(), nullable=False),
        sa.Column("speaker", sa.Text(), nullable=False),
        sa.Column("spelling", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("settled_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("idle_adding", postgresql.ARRAY(sa.BigInteger()), nullable=False),
        sa.Column("idle_replacing", postgresql.ARRAY(sa.BigInteger()), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("scopes_pk")),
    )
    op.create_index(
        op.f("scopes_aspect_ix"),
        "scopes",
        ["aspect"],
        unique=False,
        postgresql_where=sa.text("aspect = 'veto'"),
    )
    op.create_index(
        op.f("scopes_subject_id_speaker_id_ix"), "scopes", ["subject_id", "speaker_id"], unique=False
    )
    op.create_table(
        "search_entries",
        sa.Column("holder_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("entity_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("text_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("holder_id", "entity_id", "text_id", name=op.f("search_entries_pk")),
    )
    op.create_index(
        op.f("search_entries_text_id_holder_id_entity_id_ix"),
        "search_entries",
        ["text_id", "holder_id", "entity_id"],
        unique=False,
    )
    op.create_table(
        "search_texts",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(collation="C"), nullable=True),
        sa.Column("words", postgresql.TSVECTOR(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("search_texts_pk")),
    )
    op.create_index(
        op.f("search_texts_key_ix"),
        "search_texts",
        ["key"],
        unique=False,
        postgresql_using="gin",
        postgresql_ops={"key": "gin_trgm_ops"},
        postgresql_with={"gin_pending_list_limit": 512},
        postgresql_where=sa.text("key IS NOT NULL"),
    )
    op.create_index(
        op.f("search_texts_words_ix"),
        "search_texts",
        ["words"],
        unique=False,
        postgresql_using="gin",
        postgresql_with={"fastupdate": "off"},
    )
    op.create_table(
        "search_words",
        sa.Column("word", sa.Text(collation="C"), nullable=False),
        sa.Column("in_use", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.PrimaryKeyConstraint("word", name=op.f("search_words_pk")),
    )
    op.create_index(op.f("search_words_revision_ix"), "search_words", ["revision"], unique=False)
    op.create_table(
        "sightings",
        sa.Column("scope_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("statement_id", sa.BigInteger(), nullable=False),
        sa.Column("replaces", sa.Boolean(), nullable=False),
        sa.Column("since", sa.DateTime(timezone=True), nullable=True),
        sa.Column("run_id", sa.BigInteger(), nullable=True),
        sa.Column("group_id", sa.BigInteger(), nullable=True),
        sa.Column("cause_id", sa.BigInteger(), nullable=True),
        sa.Column("stated_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("arrived_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("scope_id", "at", "id", name=op.f("sightings_pk")),
    )
    op.create_index(
        op.f("sightings_cause_id_ix"),
        "sightings",
        ["cause_id"],
        unique=False,
        postgresql_where=sa.text("cause_id IS NOT NULL"),
    )
    op.create_index(
        op.f("sightings_group_id_scope_id_ix"),
        "sightings",
        ["group_id", "scope_id"],
        unique=False,
        postgresql_where=sa.text("group_id IS NOT NULL"),
    )
    op.create_table(
        "sql_reads",
        sa.Column("name_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("scope_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("name_id", "scope_id", name=op.f("sql_reads_pk")),
    )
    op.create_table(
        "statements",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("marks", postgresql.ARRAY(sa.BigInteger()), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("statements_pk")),
    )
    op.create_table(
        "tasks",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("since", sa.DateTime(timezone=True), nullable=False),
        sa.Column("until", sa.DateTime(timezone=True), nullable=False),
        sa.Column("hops", sa.Integer(), nullable=False),
        sa.Column("queued_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("kind", "subject_id", name=op.f("tasks_pk")),
    )
    op.create_index(op.f("tasks_kind_queued_at_ix"), "tasks", ["kind", "queued_at"], unique=False)
    op.create_table(
        "tokens",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("name_id", sa.BigInteger(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("revoked_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("tokens_pk")),
    )
    op.create_index(op.f("tokens_name_id_ix"), "tokens", ["name_id"], unique=False)
    op.create_table(
        "traces",
        sa.Column("scope_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("sighting_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("problems", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.PrimaryKeyConstraint("scope_id", "at", "sighting_id", name=op.f("traces_pk")),
    )
    op.create_table(
        "trust_scores",
        sa.Column("dataset_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("score", sa.Float(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("dataset_id", name=op.f("trust_scores_pk")),
    )
    op.create_index(op.f("trust_scores_expires_at_ix"), "trust_scores", ["expires_at"], unique=False)
    op.create_index(
        op.f("trust_scores_score_dataset_id_ix"), "trust_scores", ["score", "dataset_id"], unique=False
    )
    # lz4 is several times faster than the default, but not every build of Postgres has it.
    op.execute(
        """
        DO $$ BEGIN
            ALTER TABLE events ALTER body SET COMPRESSION lz4;
            ALTER TABLE statements ALTER body SET COMPRESSION lz4;
            ALTER TABLE runs ALTER facets SET COMPRESSION lz4;
        EXCEPTION WHEN feature_not_supported THEN NULL;
        END $$
        """
    )
