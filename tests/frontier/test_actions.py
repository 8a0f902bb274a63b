"""Links that do something are not requested, and articles that only speak of it are."""

import pytest
from faults import article
from support import run
from visiting import paths

import gossamer
from gossamer.testing import Server

ACTIONS = [
    "/logout",
    "/account/sign_out",
    "/wp-login.php?action=logout&_wpnonce=12ab",
    "/index.php?title=Tea&action=edit",
    "/index.php/Special:UserLogout",
    "/?p=repo;a=delete;id=3",
    "/posts/12/delete",
    "/vote/up?id=31",
    "/questions/7/upvote",
    "/2020/05/tea/?replytocom=9",
    "/posting.php?mode=reply&t=4",
    "/newsletter/unsubscribe?token=9f8e7d6c5b",
    "/shop/?add-to-cart=44",
    "/cart/add/44",
    "/warenkorb/hinzufuegen/3",
    "/bugnote_delete.php?bugnote_id=7",
    "/hide?id=41&auth=0a1b2c3d4e",
    "/ucp.php?mode=logout",
]
ARTICLES = [
    "/blog/how-to-logout-safely",
    "/docs/logout",
    "/docs/sql/delete",
    "/sql-delete.html",
    "/wiki/Vote",
    "/index.php?title=Edit",
    "/help?cmd=delete",
    "/2020/05/vote/",
    "/news/vote/2024",
    "/editorial/12",
    "/tag/reply",
    "/man/1/logout",
    "/model?token=0a1b2c3d4e",
    "/watch?v=a1b2c3d4e5f",
    "/search?q=unsubscribe",
    "/cartography/12",
]


def crawl_of(visit, body, **options):
    with Server({"/": body}, fallback=lambda request: article(request.target)) as site:
        return site, visit(site.url(), **options)


def test_actions_are_skipped_with_a_reason_and_counted(visit):
    site, done = crawl_of(visit, article("home", *ACTIONS, *ARTICLES))
    assert set(paths(site)) == {"/", *ARTICLES}
    assert "action=edit" in str(done.crawl.why(site.url(ACTIONS[3])))
    status = done.crawl.status()
    assert status.complete
    assert [(gap.kind, gap.count) for gap in status.gaps] == [("action", len(ACTIONS))]


@pytest.mark.parametrize(
    ("link", "acts"),
    [
        ('<a href="/s/x">Log out</a>', True),
        ('<a href="/s/x" data-method="delete">Tea</a>', True),
        ('<a href="/s/x" onclick="return confirm(1)">Tea</a>', True),
        ('<a href="/s/x" rel="nofollow">Reply</a>', True),
        ('<a href="/s/x">Log out (ann)</a>', True),
        ('<a href="/s/x">Выход</a>', True),
        ('<a href="/s/x?n=7">Delete this note</a>', True),
        ('<a href="/s/x/edit">✎</a>', True),
        ('<a href="/s/x/delete">Delete post</a>', True),
        ('<a href="/s/x?n=7">Delete files safely</a>', False),
        ('<a href="/s/x"><img src="/a.png"></a>', False),
        ('<a href="/s/x">Delete</a>', False),
        ('<a href="/s/x">Sencha</a> <a href="/s/x">Add to cart</a>', False),
        ('<a href="/s/x#respond" rel="nofollow">Reply</a>', False),
        ('<a href="/s/x">Watch</a> <a href="/s/y">Watch</a>', False),
        ('<a href="/s/x">How to log out</a>', False),
        ('<a href="/s/x" rel="nofollow">Tea</a>', False),
    ],
)
def test_a_link_can_say_what_its_address_does_not(visit, link, acts):
    site, _ = crawl_of(visit, article("home") + link)
    assert any(target.startswith("/s/x") for target in site.targets) != acts


def test_follow_actions_requests_them_also_afterwards(visit):
    with Server({"/": article("home", *ACTIONS)}, fallback=lambda request: article(request.target)) as site:
        run("resume", visit(site.url()).crawl.path, "--follow-actions")
    assert set(paths(site)) == {"/", *ACTIONS}


def test_seeds_and_the_users_own_links_are_never_skipped(tmp_path):
    chosen = ["/logout", "/?utm_source=x", *(f"/?sort={number}" for number in range(30))]
    with Server(fallback=article("the same", *chosen)) as site:
        seeds = [site.url(), site.url("/posts/1/delete")]
        gossamer.crawl(seeds, tmp_path, delay=0, on_page=lambda page: page.links)
    assert set(paths(site)) == {"/", "/posts/1/delete", *chosen}
