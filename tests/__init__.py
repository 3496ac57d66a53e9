import pytest

pytest.register_assert_rewrite("tests.world", "tests.simulator")
