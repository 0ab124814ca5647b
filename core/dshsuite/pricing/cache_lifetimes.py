"""How long providers keep a prefix cache. None promises a time, so there is a low and a high estimate."""

USUAL_SECONDS = 300


def least_cache_seconds(provider: str) -> int:
    """Return how long a cache can be counted on, for quoting the price of a switch."""
    return 3_600 if provider.startswith("deepseek") else USUAL_SECONDS


def most_cache_seconds(model: str) -> int:
    """Return how long a cache may last, so that a doubtful loss is booked against dshsuite."""
    return 86_400 if "deepseek" in model.lower() else USUAL_SECONDS
