"""Build folders for the tests of `check`."""

import gossamer

BY_A_CRAWL = {"exclude": "glob:/nothing-has-this-name"}  # any option of a crawl takes the long way


def build(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def checked(folder, **options):
    """The quick way's result, which must be that of the audit of a real crawl."""
    quick, long = gossamer.check(folder, **options), gossamer.check(folder, **options, **BY_A_CRAWL)
    assert (quick.rows, quick.pages, quick.failures) == (long.rows, long.pages, long.failures)
    assert sorted(quick.not_checked()) == sorted(long.not_checked())
    return quick


def places(result):
    return sorted((row["page"], row["line"] or 0, row["url"]) for row in result)
