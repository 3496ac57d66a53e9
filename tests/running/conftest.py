from tests.landing.conftest import home, landing_template

__all__ = ["home", "landing_template"]
