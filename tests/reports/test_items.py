"""Items in each format, read back by the programs that people use."""

import csv
import json
import re
from contextlib import nullcontext
from itertools import count

import openpyxl
import pytest
import sql_servers
import sqlalchemy
from pyarrow import parquet
from shops import as_json

import gossamer
from gossamer.cli.main import run
from gossamer.testing import Server

ODD = '=a "b" %s :c'
ITEMS = [
    {"sku": "a", "price": 1, "stock": 3, "new": True, "tags": ["x", "é"], ODD: "=1+1", "big": 2**70},
    {"sku": "A", "price": 2.5, "stock": None, "new": False, "mixed": 1, "id": 2**60},
    {"sku": "b\0", "mixed": "one"},
]


def rows_of(page):
    return page.json


@pytest.fixture
def write(tmp_path, capsys):
    """Scrapes the items into a new folder, and exports them. Gives what it said."""
    numbers = count()

    def writing(items, target, *options, code=0):
        site.routes["/"] = as_json(json.dumps(items))
        done = gossamer.scrape(site.url(), rows_of, tmp_path / f"out{next(numbers)}", delay=0)
        result = run(["items", str(done.path), "-o", str(target), *options])
        said = capsys.readouterr().err
        assert result == code, said
        return said

    with Server({}) as site:
        yield writing


def test_json_lines_are_the_items_and_csv_has_every_field(write, tmp_path):
    write(ITEMS, tmp_path / "items.jsonl")
    assert [*map(json.loads, (tmp_path / "items.jsonl").read_text().splitlines())] == ITEMS
    write(ITEMS, tmp_path / "items.csv", "--having", "price")
    with (tmp_path / "items.csv").open(encoding="utf-8-sig", newline="") as file:
        first, second = csv.DictReader(file)
    assert (first["'" + ODD], first["tags"], first["id"], second["id"]) == ("'=1+1", '["x", "é"]', "", str(2**60))


def test_parquet_has_types_that_lose_nothing(write, tmp_path):
    write(ITEMS, tmp_path / "items.parquet")
    columns = parquet.read_table(tmp_path / "items.parquet").to_pydict()
    assert repr([columns[name][:2] for name in ("price", "stock", "new", "big", "id")]) == repr(
        [[1.0, 2.5], [3, None], [True, False], [str(2**70), None], [None, 2**60]]
    )
    assert columns["mixed"] == [None, "1", "one"]


def test_in_excel_text_stays_text_and_numbers_stay_exact(write, tmp_path):
    assert "1 value had to be cut" in write([*ITEMS, {"sku": "a\nb"}, {"sku": "x" * 50_000}], tmp_path / "items.xlsx")
    header, first, second, *others = openpyxl.load_workbook(tmp_path / "items.xlsx").active.rows
    assert others[-2][0].value == "a\nb" and first[0].parent.row_dimensions[others[-2][0].row].height == 30
    assert [cell.value for cell in first[:6]] == ["a", 1, 3, True, '["x", "é"]', "=1+1"]
    assert first[5].data_type == header[5].data_type == "s" and (second[1].value, second[-1].value) == (2.5, str(2**60))


@pytest.mark.parametrize("name", ["items.xlsx", "items.parquet", "items.csv"])
def test_no_items_still_make_a_file(write, tmp_path, name):
    write([], tmp_path / name)
    assert (tmp_path / name).exists()


@pytest.mark.parametrize("kind", ["sqlite", "postgresql", "mariadb"])
def test_a_repeated_sql_export_updates_by_key(write, tmp_path, kind):
    def sql(statement):
        with sqlalchemy.create_engine(server, poolclass=sqlalchemy.NullPool).begin() as connection:
            result = connection.exec_driver_sql(statement)
            return sorted(map(tuple, result)) if result.returns_rows else None

    sqlite = nullcontext(f"sqlite:///{tmp_path}/items.db")
    with sqlite if kind == "sqlite" else getattr(sql_servers, kind)() as server:
        address = re.sub(r"\+\w+", "", server, count=1)
        assert "Added 3 rows" in write(ITEMS, address) and "Added 0 rows" in write(ITEMS, address)
        assert sql("SELECT count(*), max(price), max(id) FROM items") == [(3, 2.5, 2**60)]

        by_sku = (address, "--table", "teas", "--key", "sku")
        write([{"sku": "a", "price": 1}, {"sku": "A", "price": 2}], *by_sku)
        sql("ALTER TABLE teas ADD COLUMN note TEXT")
        sql("UPDATE teas SET note = 'mine'")
        said = write(
            [{"sku": "a", "price": 1.5, "colour": "red", ODD: 1}, {"sku": "c", "price": 0}, {"sku": "c", "price": 3}],
            *by_sku,
        )
        assert "Added 1 row" in said and "updated 1" in said and "1 item took the place" in said
        wanted = [("A", 2, None, "mine"), ("a", 1.5, "red", "mine"), ("c", 3, None, None)]
        assert sql("SELECT sku, price, colour, note FROM teas") == wanted

        assert "has no sku" in write([{"sku": "a", "price": 9}, {"price": 1}], *by_sku, code=2)
        assert "has no column _key" in write(ITEMS, address, "--table", "teas", code=2)
        assert "cannot be a name" in write([{"sku": "a", "SKU": "b"}], *by_sku, code=2)
        assert sql("SELECT sku, price, colour, note FROM teas") == wanted
