import pytest


@pytest.fixture
def saver(each_saver):
    return each_saver
