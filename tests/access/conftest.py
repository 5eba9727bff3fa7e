import pytest

from tests.access.calling import one_token_for_each_role


@pytest.fixture
def tokens(catalog):
    return one_token_for_each_role(catalog)
