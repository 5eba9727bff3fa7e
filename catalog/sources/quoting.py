"""Names as SQL writes them."""


def in_quotes(name: str, quote: str = '"') -> str:
    """
    >>> in_quotes("a`b", "`")
    '`a``b`'
    """
    return quote + name.replace(quote, quote * 2) + quote
