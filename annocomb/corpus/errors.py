"""The error for anything that the user must fix."""

import difflib
from collections.abc import Collection


class InputError(ValueError):
    """Bad input or usage. The message stands alone: it says where, why, and what would work."""


def require_choice(value: str, choices: Collection[str], what: str) -> str:
    """Return `value` if it is among `choices`; otherwise refuse it, naming the nearest choice."""
    if value in choices:
        return value
    nearest = difflib.get_close_matches(value, list(choices), n=1)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    listed = ", ".join(list(choices)[:30]) + (", ..." if len(choices) > 30 else "")
    raise InputError(f"Unknown {what} '{value}'.{hint} Choose from: {listed or '(none)'}.")
