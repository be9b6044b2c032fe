"""Times as people read them."""


def clock(seconds: float, decimals: int = 0) -> str:
    """Minutes and seconds: `3:18`, or `3:18.1` with one decimal."""
    minutes, rest = divmod(round(max(seconds, 0.0), decimals), 60)
    return f"{minutes:.0f}:{rest:0{3 + decimals if decimals else 2}.{decimals}f}"
