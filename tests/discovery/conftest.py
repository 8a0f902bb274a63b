import pytest

from gossamer.cli.main import run


@pytest.fixture
def command(capsys):
    """Run a command line in this process, with no delay. Gives its lines of output, and what it told the user."""

    def running(*arguments, code=0):
        result = run([*map(str, arguments), "--delay", "0"])
        out, err = capsys.readouterr()
        assert result == code, err
        return out.splitlines(), err

    return running
