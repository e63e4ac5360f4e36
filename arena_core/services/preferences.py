"""The exchange rate, which the whole team shares."""

import re

from arena_core.errors import InvalidInput
from arena_core.i18n import _, number
from arena_core.store import preferences
from arena_core.store.preferences import brl_rate as brl_rate

_RATE = re.compile(r"[0-9]{1,2}([.,][0-9]{1,8})?")


def set_brl_rate(typed: str) -> None:
    """Reais per dollar, with a decimal comma or point. Blank removes the rate."""
    text = typed.strip().removeprefix("R$").strip()
    rate = float(text.replace(",", ".")) if _RATE.fullmatch(text) else None
    if text and not rate:
        raise InvalidInput(
            _("Type a rate above 0 and under 100, such as {rate}.", rate=number(5.4, 2))
        )
    preferences.set_brl_rate(rate)
