"""Which of a slow test's inputs `make test` runs. `make test-all` runs them all."""

import pytest


def sampled(values, usual):
    return [value if usual(value) else pytest.param(value, marks=pytest.mark.exhaustive) for value in values]
