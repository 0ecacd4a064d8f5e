"""The error for anything that the user must fix."""

import difflib
from collections.abc import Collection


class InputError(ValueError):
    """Bad input or usage. The message stands alone: it says where, why, and what would work."""


def require_choice(value: str, choices: Collection[str], what: str) -> str:
    """Return `value` if it is among `choices`; otherwise refuse it, naming the nearest choice."""
    if value in choices:
        return value
    listed = ", ".join(list(choices)[:30]) + (", ..." if len(choices) > 30 else "")
    raise InputError(f"Unknown {what} '{value}'.{did_you_mean(value, choices)} Choose from: {listed or '(none)'}.")


def did_you_mean(value: str, choices: Collection[str]) -> str:
    """A sentence to append that names the nearest choice, or nothing if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(value.casefold(), list(by_folded), n=1)
    return f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
