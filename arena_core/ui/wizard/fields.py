"""Widgets that show a part of the form and write back to it, with their problem underneath."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from arena_core.domain.contestant import LEVELS
from arena_core.gateway.catalogue import ModelInfo
from arena_core.i18n import _
from arena_core.ui.pickers import model_picker, models_picker
from arena_core.ui.session import guarded
from arena_core.ui.text import plain
from arena_core.ui.wizard import state
from arena_core.ui.wizard.form import CONFIG_FIELDS, Form
from arena_core.ui.wizard.labels import LEVEL_LABEL, help_of, label_of

_BOUND = "wizard widgets"  # by widget key: the value last seen, and what stores a new one


def absorb() -> None:
    """Store what changed in any widget. A quick second click cuts a run short, callbacks
    included, so every run does this again instead of trusting them."""
    bound = st.session_state.get(_BOUND, {})
    for key, (seen, store) in list(bound.items()):
        if (value := st.session_state.get(key, seen)) != seen:
            store(value)
            bound[key] = (value, store)


@guarded()
def _act(change: Callable[[], object] = lambda: None) -> None:
    absorb()
    change()
    state.remember()


def action(change: Callable[..., object], *args: object) -> Callable[[], None]:
    """A button's callback."""
    return partial(_act, partial(change, *args))


def bind(name: str, value: object, store: Callable[[Any], object]) -> dict[str, Any]:
    """The arguments that tie a widget to a value."""
    key = f"wizard_{name}"
    # Setting an equal value would overwrite what is being typed.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    st.session_state.setdefault(_BOUND, {})[key] = (value, store)
    return {"key": key, "on_change": _act, "persist_state": "session"}


def level_box(label: str, **widget: Any) -> None:
    st.selectbox(
        label,
        LEVELS,
        index=None,
        format_func={level: _(text) for level, text in LEVEL_LABEL.items()}.__getitem__,
        placeholder=_("The model's default"),
        **widget,
    )


@dataclass
class Fields:
    """Each method draws the widget for one path of the form."""

    form: Form
    models: Sequence[ModelInfo] = ()
    problems: Mapping[str, str] = field(default_factory=dict)

    def _bound(self, path: str, value: object, clean: Callable[[Any], object]) -> dict[str, Any]:
        tie = bind(path, value, lambda new: self.form.set(path, clean(new)))
        return {"label": label_of(path), "help": help_of(path), **tie}

    def _same(self, path: str) -> dict[str, Any]:
        return self._bound(path, self.form.get(path), lambda value: value)

    def problem(self, *paths: str) -> None:
        own = [
            text
            for place, text in self.problems.items()
            if any(f"{place}.".startswith(f"{path}.") for path in paths)
        ]
        if own:
            said = "; ".join(dict.fromkeys(own))
            st.markdown(f":red[:material/error: {plain(said[0].upper() + said[1:])}]")

    def text(self, path: str, *, optional: bool = False, **widget: Any) -> None:
        blank = None if optional else ""
        draw = st.text_area if "height" in widget else st.text_input
        draw(**self._bound(path, self.form.get(path) or "", lambda text: text or blank) | widget)
        self.problem(path)

    def lines(self, path: str, **widget: Any) -> None:
        def listed(text: str) -> list[str] | None:
            return [line.strip() for line in text.split("\n") if line.strip()] or None

        st.text_area(**self._bound(path, "\n".join(self.form.get(path) or ()), listed), **widget)
        self.problem(path)

    def number(self, path: str, step: float = 1, **widget: Any) -> None:
        """Within RunConfig's own range. A whole step makes it a whole number."""
        kind, info = type(step), CONFIG_FIELDS[path.partition(".")[0]]
        for rule in info.metadata:
            for bound, name in (("ge", "min_value"), ("le", "max_value")):
                if hasattr(rule, bound):
                    widget[name] = kind(getattr(rule, bound))
        if info.default is None:
            widget["value"] = None
        value = self.form.get(path)
        tie = self._bound(path, None if value is None else kind(value), lambda new: new)
        st.number_input(step=step, **tie, **widget)
        self.problem(path)

    def toggle(self, path: str, on: bool | None = None) -> None:
        """`on` is what the field amounts to while it is unset."""
        value = self.form.get(path)
        st.toggle(**self._bound(path, bool(on if value is None else value), bool))

    def level(self, path: str) -> None:
        level_box(**self._same(path))

    def model(self, path: str, **widget: Any) -> None:
        model_picker(among=self.models, **self._same(path), **widget)
        self.problem(path)

    def several_models(self, path: str) -> None:
        models_picker(among=self.models, **self._bound(path, list(self.form.get(path)), list))
        self.problem(path)
