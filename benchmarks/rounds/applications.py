"""Refreshes real applications with no edit, and then WordPress after a post is edited, one added and one deleted."""

import subprocess
from contextlib import contextmanager

from crawls import REALAPPS, options, real_apps, scratch_crawl
from measure import check, measure, table

import gossamer

WHOLE = ("wordpress", "mediawiki")
OTHERS = ("cgit", "dokuwiki", "gitweb", "mercurial", "fossil")


def wordpress(code):
    script = f"$_SERVER['HTTP_HOST'] = '{real_apps()['wordpress'].split('/')[2]}'; require 'wp-load.php'; {code}"
    return subprocess.check_output(["php", "-r", script], cwd=REALAPPS / "www/wp", text=True)


@contextmanager
def post(name):
    fields = (
        f"'post_name' => '{name}', 'post_title' => 'On {name}', 'post_content' => '<p>Steep it for two minutes.</p>'"
    )
    number = wordpress(f"echo wp_insert_post([{fields}, 'post_status' => 'publish', 'post_author' => 1]);")
    try:
        yield number
    finally:
        wordpress(f"wp_delete_post({number}, true);")


@contextmanager
def crawled(name, most):
    with scratch_crawl([real_apps()[name]]) as crawl:
        limit = ("--sitemaps",) if name in WHOLE else ("--max-pages", most)
        measure(crawl.command("--delay", 0, "--per-host", 4, *limit))
        yield gossamer.open(crawl.folder)


def unedited(name, most):
    with crawled(name, most) as watched:
        rows = list(changes := watched.refresh().diff())
        for row in rows:
            print(name, row["change"], row["url"], row["detail"])
        figures = {"pages": watched.status().pages, "noise": changes.noisy, "not compared": changes.not_compared}
    return {"application": name, **figures, "rows": len(rows)}


def edited():
    """Whether the three posts are listed, and nothing else is added, removed or broken."""
    with post("sencha") as sencha, post("matcha") as matcha, crawled("wordpress", 0) as watched:
        wordpress(f"wp_update_post(['ID' => {sencha}, 'post_content' => '<p>Steep it for three minutes.</p>']);")
        wordpress(f"wp_delete_post({matcha}, true);")
        with post("bancha"):
            rows = list(watched.refresh().diff())
    table([{name: row[name] for name in ("change", "url", "what")} for row in rows])
    own = {row["url"].split("/")[-2]: row["change"] for row in rows if row["url"].endswith("cha/")}
    others = [row for row in rows if not row["url"].endswith("cha/")]
    are_lists = all(row["change"] == "changed" and row["edits"] for row in others)
    return own == {"sencha": "changed", "matcha": "removed", "bancha": "added"} and are_lists


def main():
    given = options(
        __doc__, size=(150, "pages at most, of all but WordPress and MediaWiki"), only=("", "one application")
    )
    table(rows := [unedited(name, given.size) for name in (*WHOLE, *OTHERS) if given.only in name])
    claims = {f"{row['application']} gives no row without an edit": not row["rows"] for row in rows}
    if given.only in "wordpress":
        claims["WordPress gives the three posts, and otherwise only changed pages"] = edited()
    check(claims)


if __name__ == "__main__":
    main()
