import pytest
from visiting import Visited


@pytest.fixture
def visit(tmp_path):
    return lambda *seeds, **options: Visited(tmp_path / "crawl", seeds, options)
