"""What stands in a page's place is no page, and what only looks like that is one."""

import pytest
from faults import CONSENT, LOGIN, MUTE_WALLS, WALLS, FaultySite, article, cookie_file, notice, prose, tree
from support import run
from visiting import links, moved, paths

import gossamer
from gossamer.testing import Response, Server

NAMES = [f"/{prose(number, 1)}" for number in range(30)]
HEALTHY = {f"/good/{number}": article(number) for number in range(5)}


def gaps(crawl):
    return {gap.kind: gap.count for gap in crawl.status().gaps}


def site_with(answer):
    return Server({"/": article("home", *HEALTHY, *NAMES), **HEALTHY, **dict.fromkeys(NAMES, answer)})


@pytest.mark.parametrize(
    "answer",
    [
        Response(403, body="Forbidden"),
        Response(404, body=notice("Not found", "There is no such page.")),
        notice("Not found", "We have no such page here, but do try the search."),
        article("one page under many names"),
        moved("/good/0", 301),
        moved("/", 302),
        moved("/good/0?from=retired", 302),
    ],
    ids=["forbidden", "not found", "soft 404", "aliases", "retired", "to the home page", "retired for now"],
)
def test_the_same_answer_is_no_wall_while_other_pages_work(visit, answer):
    with site_with(answer) as site:
        done = visit(site.url())
    assert set(paths(site)) >= set(NAMES)
    assert len(site.requests) <= len(NAMES) + len(HEALTHY) + 3 + 5  # a few ask whether the site still works
    assert done.crawl.status().complete
    assert "wall" not in gaps(done.crawl)


@pytest.mark.parametrize(
    "page",
    [
        notice("Why sites ask: are you a robot?", f"They want to verify that you are human. {prose(1, 700)}"),
        notice("Maintenance", f"Oil the chain each month. {prose(2)}"),
        article("news", "/") + "<div>We and our partners use cookies. <button>Accept all</button></div>",
        article("shop", "/") + '<form><input name="user"><input type="password"></form>',
        article("guarded", "/") + '<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>',
        '<title>Dusk</title><h3>Sign in</h3><form><input type="password"></form><img src="/dusk.jpg">',
        notice("Scheduled maintenance", f"On Sunday we will be down for maintenance. {links('/', '/story')}"),
        notice("Reading a challenge", f"Its options are in <code>_cf_chl_opt</code>. {links('/')}"),
    ],
    ids=["about bots", "about upkeep", "cookie notice", "login box", "watched", "gallery", "announcement", "quoted"],
)
def test_a_page_that_speaks_as_a_wall_does_is_a_page(visit, page):
    with Server({"/": article("home", "/story"), "/story": page}) as site:
        assert visit(site.url()).pages == [site.url(), site.url("/story")]


def test_a_members_area_leaves_a_public_crawl_complete(visit):
    with site_with(lambda request: moved(f"/login?next={request.target}")) as site:
        site.routes["/login"] = LOGIN
        done = visit(site.url())
    assert done.crawl.status().complete
    assert gaps(done.crawl)["login"] == len(NAMES)
    assert len(done.pages) == 1 + len(HEALTHY)
    assert not done.findings("broken")


def test_a_wall_is_no_text_and_the_summary_says_what_to_do(tmp_path):
    with FaultySite(tree(30), WALLS["bot check"], start=6) as site:
        said = run("crawl", site.url(), "-o", tmp_path, "--delay", 0).stderr
    assert "behind a wall (a bot check)" in said
    assert "nothing is left to fetch" not in said
    assert "--not-wall" in said
    corpus = run("corpus", tmp_path, "--workers", 1)
    assert "robot" not in corpus.stdout
    assert len(corpus.stdout.splitlines()) == 5
    assert "wall" in corpus.stderr


def test_a_wall_is_no_robots_txt(tmp_path):
    pages = tree(5) | {"/robots.txt": Response(200, {"Content-Type": "text/plain"}, "User-agent: *\nDisallow: /")}
    with FaultySite(pages, WALLS["vendor's header"]) as site:
        run("crawl", site.url(), "-o", tmp_path, "--delay", 0, "--retries", 0, code=1)
        assert gaps(gossamer.open(tmp_path)) == {"wall": 1}
        site.lift()
        run("resume", tmp_path, code=1)
    assert not paths(site)
    assert gaps(gossamer.open(tmp_path)) == {"robots": 1}


def test_a_wall_is_no_change(tmp_path):
    with FaultySite(tree(12)) as site:
        old = gossamer.crawl(site.url(), tmp_path / "old", delay=0)
        site.fault, site.start, site.length = CONSENT, site.asked + 2, 2
        run("recrawl", old.path, "-o", tmp_path / "new")
    assert site.faulted == 2
    assert not {row["change"] for row in old.diff(tmp_path / "new")} & {"changed", "removed"}


def test_not_wall_undoes_a_verdict(tmp_path):
    with Server({"/": article("home", "/demo"), "/demo": CONSENT}) as site:
        assert gaps(gossamer.crawl(site.url(), tmp_path, delay=0)) == {"wall": 1}
        run("resume", tmp_path, "--not-wall", "/demo", "--require-complete")
    assert gossamer.open(tmp_path).status().pages == 2


def test_a_walls_own_page_is_taken_back_and_is_no_witness(tmp_path):
    """The first redirect's target is as shallow as its source, and so is fetched before the deeper pages."""
    pages = {"/": article("home", "/hub", "/first"), "/hub": article("hub", *NAMES), "/first": article("first")}
    pages |= {name: article(name) for name in NAMES}
    with FaultySite(pages, MUTE_WALLS["one redirect"], start=3) as site:
        between = gossamer.crawl(site.url(), tmp_path, delay=0)
        assert paths(site)[2:4] == ["/first", "/held"]
        assert (between.status().complete, between.status().pages) == (False, 2)
        site.lift()
        done = gossamer.crawl((), tmp_path)
    assert {row["url"] for row in done.pages()} == set(map(site.url, pages))


@pytest.mark.parametrize(
    "wall",
    [
        '<meta name="robots" content="noindex"><script src="/_Incapsula_Resource?SWJIYLWA=1"></script>',
        f'<title>Hold on</title><script id="anubis_challenge"></script><p>{prose(1, 300)}',
        '<script>document.cookie = "passed=1"; location.reload()</script>',
        notice("メンテナンス中です", "ただいまメンテナンスを実施しております。"),
        notice("Error establishing a database connection", ""),
        notice("Oolong", 'This article is for members only. <form><input type="password"></form>'),
        Response(403, body="Forbidden"),
    ],
    ids=["imperva", "anubis", "cookie check", "japanese", "database", "teaser", "bare 403"],
)
def test_a_wall_from_the_first_request_hides_nothing_from_the_next_run(tmp_path, wall):
    with FaultySite(tree(5), wall) as site:
        status = gossamer.crawl(site.url(), tmp_path, delay=0, retries=0).status()
        assert (status.pages, status.complete) == (0, False)
        site.lift()
        assert gossamer.crawl((), tmp_path).status().pages == 5


def test_a_lapsed_login_that_hides_pages_as_missing_blames_no_link(tmp_path):
    def answer(request):
        return article(request.target) if len(site.requests) < 10 else Response(404, body="Not found")

    with Server({"/": article("home", *NAMES)}, fallback=answer) as site:
        said = run("crawl", site.url(), "-o", tmp_path, "--delay", 0, "--cookies", cookie_file(tmp_path.parent)).stderr
    assert "--cookies ..." in said
    assert not list(gossamer.open(tmp_path).audit("broken", workers=1))


def test_a_lapsed_login_is_known_under_the_pages_own_title(tmp_path):
    teaser = notice("Oolong", f'Log in to read this. <form><input type="password"></form>{links(*HEALTHY)}')
    with Server({"/": article("home", "/oolong"), "/oolong": teaser}) as site:
        done = gossamer.crawl(site.url(), tmp_path / "crawl", delay=0, cookies=cookie_file(tmp_path))
    assert gaps(done) == {"wall": 1}


def test_a_captcha_is_known_under_the_pages_own_title(tmp_path):
    check = notice("Oolong", f'Confirm you are human to continue. <div class="h-captcha"></div>{links(*HEALTHY)}')
    with Server({"/": article("home", "/oolong"), "/oolong": check}) as site:
        done = gossamer.crawl(site.url(), tmp_path / "crawl", delay=0)
    assert gaps(done) == {"wall": 1}


def test_a_heading_is_known_inside_a_compound_word(tmp_path):
    closed = notice("Serverwartung", f"Wegen Wartungsarbeiten sind wir bald wieder da.{links(*list(HEALTHY)[:5])}")
    with Server({"/": article("home", "/oolong"), "/oolong": closed}) as site:
        done = gossamer.crawl(site.url(), tmp_path / "crawl", delay=0)
    assert gaps(done) == {"wall": 1}
