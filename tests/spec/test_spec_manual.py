"""The examples in the manual's page on specs work."""

import re

from support import ROOT

from gossamer.spec import open_store, parse_spec

BLOCKS = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/spec.md").read_text("utf-8"), re.DOTALL))


def test_the_specs_load():
    assert parse_spec(BLOCKS["json"]).get_seed_urls() == parse_spec(BLOCKS["turtle"]).get_seed_urls()


def test_the_python_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GOSSAMER_CRAWLSPEC_CLASS", "files")
    monkeypatch.setenv("GOSSAMER_CRAWLSPEC_LOCATION", str(tmp_path))
    exec(BLOCKS["python"], {})
    assert capsys.readouterr().out == "['https://example.org/']\n"
    assert len(open_store().specs()) == 1
