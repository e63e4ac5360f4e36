"""Scenarios as a table, to read or to edit."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from arena_core.domain.scenario import Scenario
from arena_core.formats.scenarios import from_rows, to_rows
from arena_core.formats.scenarios.columns import ORIGIN
from arena_core.formats.scenarios.write import header_of
from arena_core.i18n import _

_CHECK = "__expected"


def _frame(scenarios: Sequence[Scenario]) -> pd.DataFrame:
    return pd.DataFrame(to_rows(scenarios), pd.RangeIndex(1, len(scenarios) + 1), dtype="string")


def _columns(frame: pd.DataFrame) -> dict[str, Any]:
    config: dict[str, Any] = {ORIGIN: None}
    for name in frame.columns.drop(ORIGIN, errors="ignore"):
        label, help = header_of(name), None
        if name.startswith(_CHECK):
            label = _("Check {n}", n=name.removeprefix(_CHECK))
            help = _("A free test of the answer, such as `contains:30 days` or `is-json`.")
        width = {"question": 340, "context": 220, "reference": 220, "rubric": 160}.get(name)
        config[name] = st.column_config.TextColumn(label, width=width, help=help)
    return config


def preview(scenarios: Sequence[Scenario]) -> None:
    frame = _frame(scenarios).fillna("")
    frame = frame.loc[:, (frame != "").any()]
    st.dataframe(frame, column_config=_columns(frame), height="auto" if len(frame) < 8 else 285)


def editor(scenarios: Sequence[Scenario], added: Sequence[str | None], key: str) -> pd.DataFrame:
    """`added` asks for empty columns: a variable by its header, or None for one more check."""
    frame = _frame(scenarios)
    first = ["question"]  # a new column comes next, where it is seen without scrolling
    for header in added:
        checks = sum(name.startswith(_CHECK) for name in frame.columns)
        first.append(header or f"{_CHECK}{checks + 1}")
        frame[first[-1]] = frame.get(first[-1], pd.Series(dtype="string"))
    filled = frame.columns[frame.fillna("").ne("").any()]
    order = dict.fromkeys([*first, *filled, *frame.columns])
    return st.data_editor(
        frame,
        column_order=[name for name in order if name != ORIGIN],
        column_config=_columns(frame),
        num_rows="dynamic",
        hide_index=False,
        disabled=["_index"],
        placeholder="",
        key=key,
    )


def edited_scenarios(frame: pd.DataFrame) -> list[Scenario]:
    """Deleted rows stand in as blanks, so that an error names the line that the grid shows."""
    rows: dict[Any, Any] = frame.astype(object).where(frame.notna(), None).to_dict("index")
    return from_rows(rows.get(line, {}) for line in range(1, max(rows, default=0) + 1))
