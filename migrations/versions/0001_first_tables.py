"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "job",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("mode", sa.String()),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("theme", sa.String(), nullable=False),
        sa.Column("session_id", sa.String()),
        sa.Column("iteration", sa.Integer()),
        sa.Column("planned_scenarios", sa.Integer(), nullable=False),
        sa.Column("planned_contestants", sa.Integer(), nullable=False),
        sa.Column("planned_rounds", sa.Integer(), nullable=False),
        sa.Column("rounds_done", sa.Integer(), nullable=False),
        sa.Column("budget_usd", sa.Float()),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("started_at", sa.String(), nullable=False),
        sa.Column("finished_at", sa.String()),
        sa.Column("stopped_reason", sa.String()),
        sa.Column("stopped_phase", sa.String()),
        sa.Column("error", sa.String()),
        sa.Column("gaps", sa.Integer(), nullable=False),
        sa.Column("cancel_requested", sa.Boolean(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("idempotency_key", sa.String()),
        sa.Column("prompt_id", sa.String()),
        sa.Column("prompt_version", sa.Integer()),
        sa.Column("brl_rate", sa.Float()),
        sa.Column("imported_cost_usd", sa.Float()),
        sa.Column("outcome", sa.String()),
        sa.Column("leader", sa.String()),
        sa.Column("score", sa.Float()),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("idempotency_key"),
    )
    op.create_index("ix_job_prompt_id", "job", ["prompt_id"])
    op.create_index("ix_job_session_id", "job", ["session_id"])
    op.create_index("ix_job_started_at", "job", ["started_at"])
    op.create_index("ix_job_status", "job", ["status"])
    op.create_table(
        "preference",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "prompt",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("description", sa.String()),
        sa.Column("default_model", sa.String()),
        sa.Column("tags", sa.JSON()),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.String(), nullable=False),
        sa.Column("updated_at", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_prompt_updated_at", "prompt", ["updated_at"])
    op.create_table(
        "saved_query",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("sql", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "scenario_set",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("updated_at", sa.String(), nullable=False),
        sa.Column("scenarios", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "answer",
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("scenario", sa.Integer(), nullable=False),
        sa.Column("contestant_id", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("verdict", sa.String()),
        sa.Column("truncated", sa.Boolean(), nullable=False),
        sa.Column("latency_ms", sa.Integer(), nullable=False),
        sa.Column("cost_usd", sa.Float(), nullable=False),
        sa.Column("tokens_in", sa.Integer(), nullable=False),
        sa.Column("tokens_out", sa.Integer(), nullable=False),
        sa.Column("provider", sa.String()),
        sa.Column("failure", sa.String()),
        sa.Column("detail", sa.String()),
        sa.Column("failed_check", sa.String()),
        sa.Column("explanation", sa.String()),
        sa.Column("votes", sa.JSON()),
        sa.Column("text", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["job.id"]),
        sa.PrimaryKeyConstraint("run_id", "scenario", "contestant_id"),
    )
    op.create_table(
        "call",
        sa.Column("job_id", sa.String(), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("started_at", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("reserved_usd", sa.Float(), nullable=False),
        sa.Column("cost_usd", sa.Float(), nullable=False),
        sa.Column("accuracy", sa.String(), nullable=False),
        sa.Column("upstream_usd", sa.Float(), nullable=False),
        sa.Column("tokens_in", sa.Integer(), nullable=False),
        sa.Column("tokens_out", sa.Integer(), nullable=False),
        sa.Column("latency_ms", sa.Integer(), nullable=False),
        sa.Column("truncated", sa.Boolean(), nullable=False),
        sa.Column("provider", sa.String()),
        sa.Column("served_model", sa.String()),
        sa.Column("generation_id", sa.String()),
        sa.Column("failure", sa.String()),
        sa.Column("detail", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["job.id"]),
        sa.PrimaryKeyConstraint("job_id", "seq"),
    )
    op.create_index("ix_call_job_cost", "call", ["job_id", "cost_usd"])
    op.create_index("ix_call_run_cost", "call", ["run_id", "cost_usd"])
    op.create_table(
        "choice",
        sa.Column("job_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["job.id"]),
        sa.PrimaryKeyConstraint("job_id", "name"),
    )
    op.create_table(
        "contestant",
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("left_after", sa.Integer()),
        sa.Column("rejected", sa.String()),
        sa.Column("rejected_detail", sa.String()),
        sa.Column("spec", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["job.id"]),
        sa.PrimaryKeyConstraint("run_id", "id"),
    )
    op.create_table(
        "duel",
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("scenario", sa.Integer(), nullable=False),
        sa.Column("a", sa.String(), nullable=False),
        sa.Column("b", sa.String(), nullable=False),
        sa.Column("outcome", sa.String(), nullable=False),
        sa.Column("order1", sa.String()),
        sa.Column("order2", sa.String()),
        sa.Column("explanation1", sa.String()),
        sa.Column("explanation2", sa.String()),
        sa.ForeignKeyConstraint(["run_id"], ["job.id"]),
        sa.PrimaryKeyConstraint("run_id", "scenario", "a", "b"),
    )
    op.create_table(
        "event",
        sa.Column("job_id", sa.String(), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.String()),
        sa.Column("type", sa.String(), nullable=False),
        sa.Column("at", sa.String(), nullable=False),
        sa.Column("data", sa.JSON()),
        sa.ForeignKeyConstraint(["job_id"], ["job.id"]),
        sa.PrimaryKeyConstraint("job_id", "seq"),
    )
    op.create_table(
        "job_input",
        sa.Column("job_id", sa.String(), nullable=False),
        sa.Column("salt", sa.String(), nullable=False),
        sa.Column("config", sa.JSON()),
        sa.Column("snapshot", sa.JSON()),
        sa.ForeignKeyConstraint(["job_id"], ["job.id"]),
        sa.PrimaryKeyConstraint("job_id"),
    )
    op.create_table(
        "live",
        sa.Column("job_id", sa.String(), nullable=False),
        sa.Column("previews", sa.JSON()),
        sa.ForeignKeyConstraint(["job_id"], ["job.id"]),
        sa.PrimaryKeyConstraint("job_id"),
    )
    op.create_table(
        "prompt_label",
        sa.Column("prompt_id", sa.String(), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["prompt_id"], ["prompt.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("prompt_id", "label"),
    )
    op.create_table(
        "prompt_version",
        sa.Column("prompt_id", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("note", sa.String()),
        sa.Column("created_at", sa.String(), nullable=False),
        sa.Column("run_id", sa.String()),
        sa.Column("model", sa.String()),
        sa.Column("score", sa.Float()),
        sa.Column("confirmed", sa.Boolean()),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["prompt_id"], ["prompt.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("prompt_id", "version"),
    )
    op.create_table(
        "review",
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("scenario", sa.Integer(), nullable=False),
        sa.Column("contestant_id", sa.String(), nullable=False),
        sa.Column("blind", sa.Boolean(), nullable=False),
        sa.Column("verdict", sa.String(), nullable=False),
        sa.Column("note", sa.String()),
        sa.Column("created_at", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["job.id"]),
        sa.PrimaryKeyConstraint("run_id", "scenario", "contestant_id", "blind"),
    )
    op.create_table(
        "scenario",
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.String()),
        sa.Column("category", sa.String()),
        sa.Column("entrants", sa.JSON()),
        sa.Column("rankings", sa.JSON()),
        sa.Column("started_at", sa.String()),
        sa.Column("finished_at", sa.String()),
        sa.Column("failure", sa.String()),
        sa.Column("detail", sa.String()),
        sa.Column("spec", sa.JSON()),
        sa.ForeignKeyConstraint(["run_id"], ["job.id"]),
        sa.PrimaryKeyConstraint("run_id", "position"),
    )
