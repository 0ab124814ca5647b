"""Settings of the panel and the CLI."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from dshsuite.config.section import Section

AnyCaseCurrency = Annotated[Literal["USD", "CNY"], BeforeValidator(lambda code: str(code).upper())]


class UiSettings(Section):
    theme: str = "dark"
    """The name of a built-in theme, or of a file in `suite/themes`."""
    currency: AnyCaseCurrency = "USD"
    """The currency of costs and budgets. DeepSeek has a price list of its own for each."""
