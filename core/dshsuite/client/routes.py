"""Until the setup screen uses the api."""

from dshsuite.features.routing.api.chains import chain_of

__all__ = ["chain_of"]
