"""A colour-blind-safe palette, with a marker shape for each colour."""

_COLOURS = ("#0072b2", "#c25400", "#007f5c", "#a8488c", "#8f6400", "#5b4fb5", "#333333")
MARKERS = "osD^vP<X>"


def get_era_colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def get_era_symbol(index: int) -> str:
    """Return the character that has the shape of the matplotlib marker `MARKERS[index]`."""
    return "●■◆▲▼✚◀✖▶"[index % len(MARKERS)] + "\N{VARIATION SELECTOR-15}"
