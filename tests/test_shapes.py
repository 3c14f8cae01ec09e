import numpy as np
import pytest
from jaxtyping import TypeCheckError

from xccg.search.losses import expected_f1


def test_axes_are_checked_while_tests_run():
    scores, found = np.zeros(2, np.float32), np.ones(2, bool)
    assert expected_f1(scores, scores + 1, found) == pytest.approx(1)
    with pytest.raises(TypeCheckError, match="parameter 'found'"):
        expected_f1(scores, scores + 1, found[:1])  # It would broadcast.
