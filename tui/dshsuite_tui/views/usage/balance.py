"""The lines on what dshsuite did to the bill, for Usage and Savings."""

from textual.content import Content

from dshsuite.client.balance import Balance, balance_lines


def balance_content(balance: Balance | None) -> list[Content]:
    style = "$text-warning" if balance and balance.net < 0 else "$text-success"
    return list(map(Content.styled, balance_lines(balance), (style, "")))
