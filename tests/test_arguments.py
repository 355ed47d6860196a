import math

import numpy as np
import pytest

from mixwell.arguments import whole_number


@pytest.mark.parametrize("value", [0, 1e6, np.int8(3), np.float32(2), 2**53 + 1, 10**400])
def test_whole_numbers_come_back_exactly(value):
    number = whole_number(value, "steps")
    assert (type(number), number) == (int, value)


@pytest.mark.parametrize("value", [-1, 1.5, True, np.True_, "3", None, math.nan, math.inf, [1]])
def test_anything_else_is_named(value):
    with pytest.raises(ValueError, match="steps must be a whole number from 0 up, not"):
        whole_number(value, "steps")


def test_the_range_is_stated():
    with pytest.raises(ValueError, match="from 2 to 1,000, not 1001"):
        whole_number(1001, "cards", 2, 1000)
