"""What a provider's prompt cache did for each call."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for name, kind in (
        ("cached_tokens", sa.Integer()),
        ("cache_write_tokens", sa.Integer()),
        ("cache_saved_usd", sa.Float()),
    ):
        op.add_column("call", sa.Column(name, kind, nullable=False, server_default="0"))
