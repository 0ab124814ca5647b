"""Keys for the tests of providers. They look like no known kind, so no pattern would mask them."""

KEY, DEEPSEEK_KEY, WRONG_KEY = "plum-otter-lantern", "fig-heron-compass", "kiwi-badger-anchor"


def files_with_a_key(home):
    """Files of ours, and DSH's patch files, that hold any of the keys."""
    paths = [*home.suite.rglob("*"), *home.root.rglob("cordis.patch.yml")]
    assert home.state_file in paths
    keys = [key.encode() for key in (KEY, DEEPSEEK_KEY, WRONG_KEY)]
    return [path for path in paths if path.is_file() and any(key in path.read_bytes() for key in keys)]
