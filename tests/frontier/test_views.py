"""Content comes first, and further views of it are skipped once they have proved barren."""

import re
import shlex
from hashlib import sha1
from urllib.parse import parse_qs

import pytest
from faults import article, prose
from support import rows, run
from visiting import links, paths, robots

import gossamer
from gossamer.testing import Server

NAMES = [prose(number, 1) for number in range(60)]
STORIES = [f"/story/{name}" for name in NAMES]


def stories(view_of, head=lambda story: ""):
    """A chain of stories, each with links to further views of itself."""

    def answer(request):
        at = next((at for at, name in enumerate(NAMES) if name in request.target), None)
        if at is None:
            return article("home", STORIES[0])
        story = STORIES[at]
        is_view = request.target != story
        page = article(story, *view_of(story), *STORIES[at + 1 : at + 2], head=head(story) if is_view else "")
        return page + f"<!-- {request.target} -->"

    return Server(fallback=answer)


VIEWS = {
    "by its text": (lambda story: [f"{story}?zeige=eins"], lambda story: ""),
    "by its canonical link": (lambda story: [f"{story}?w=1"], lambda story: f'<link rel="canonical" href="{story}">'),
    "by noindex": (lambda story: [f"{story}?w=1"], lambda story: '<meta name="robots" content="noindex">'),
    "in the path": (lambda story: [f"{story}/druck"], lambda story: ""),
    "a known one": (lambda story: [f"{story}?print=1", f"{story}?sort=date"], lambda story: ""),
}


@pytest.mark.parametrize("kind", VIEWS)
def test_views_are_learnt_and_every_story_is_fetched(visit, kind):
    with stories(*VIEWS[kind]) as site:
        done = visit(site.url())
    asked = paths(site)
    assert set(asked) >= set(STORIES)
    assert len(asked) <= len(STORIES) + 20
    status = done.crawl.status()
    assert status.complete
    assert [gap.kind for gap in status.gaps] == ["view"]
    assert "another view" in str(done.crawl.why(status.gaps[0].example))


def test_a_budget_goes_to_content(visit):
    with stories(*VIEWS["by its text"]) as site:
        done = visit(site.url(), max_pages=len(STORIES) + 5)
    assert set(done.pages) >= set(map(site.url, STORIES))


def test_all_views_fetches_what_was_skipped(visit):
    with stories(*VIEWS["by its text"]) as site:
        run("resume", visit(site.url()).crawl.path, "--all-views")
    assert len(set(paths(site))) == len(paths(site)) == 2 * len(STORIES) + 1


@pytest.mark.parametrize(
    "form", ["/?p={}", "/item?id={}&ref=list", "/list?sort=name&page={}", "/a/{}/print", "/?rev={}"]
)
def test_urls_that_look_like_views_and_hold_content_are_all_fetched(visit, form):
    targets = [form.format(number) for number in range(1, 50)]
    with Server({"/": article("home", *targets)}, fallback=lambda request: article(request.target)) as site:
        assert len(visit(site.url()).pages) == 50


@pytest.mark.parametrize("head", ['<meta name="robots" content="noindex">', '<link rel="canonical" href="/birds">'])
def test_a_pages_own_text_outweighs_what_the_site_says_of_it(visit, head):
    targets = [f"/birds?order={name}" for name in NAMES[:30]]
    routes = {"/": article("home", "/birds", *targets), "/birds": article("birds")}
    with Server(routes, fallback=lambda request: article(request.target, head=head)) as site:
        assert len(visit(site.url()).pages) == 32


def test_links_to_page_one_say_nothing_of_page_two(visit):
    routes = {"/": article("home", *STORIES)}
    for story in STORIES:
        pages = [f"{story}?page={number}" for number in ((1, 2) if story in STORIES[40::7] else (1,))]
        routes |= {story: article(story, *pages), pages[-1]: article("more" + story), pages[0]: article(story, *pages)}
    with Server(routes) as site:
        visit(site.url())
    assert set(paths(site)) >= {f"{story}?page=2" for story in STORIES[40::7]}


def test_a_revision_that_edits_a_paragraph_is_a_view(visit):
    def answer(request):
        story, _, revision = request.target.partition("?")
        text = f"{prose(story, 80)} {revision and prose(request.target, 3)} {prose(story + 'b', 80)}"
        return f"<title>{story}</title><p>{text}</p>" + links(*(f"{story}?fassung={n}" for n in range(2, 6)))

    with Server({"/": article("home", *STORIES)}, fallback=answer) as site:
        assert len(visit(site.url()).pages) <= len(STORIES) + 30  # of 240 revisions


def test_pages_with_one_title_that_differ_in_a_figure_are_all_fetched(visit):
    def answer(request):
        number = int(parse_qs(request.target.partition("?")[2]).get("id", [0])[0])
        return article("gauges", *(f"/gauge?id={n}" for n in range(1, 50))) + f"<p>Level: {number * 7919 % 1009}.5 cm"

    with Server(fallback=answer) as site:
        assert len(visit(site.url("/gauge")).pages) == 50


def test_one_fruitful_page_reopens_its_shape(visit):
    def answer(request):
        path, _, query = request.target.partition("?")
        is_told_apart = query and STORIES.index(path) >= 12
        return article(request.target if is_told_apart else path, f"{path}?teil=2")

    with Server({"/": article("home", *STORIES)}, fallback=answer) as site:
        visit(site.url())
    assert set(paths(site)) >= {f"{story}?teil=2" for story in STORIES[12:]}


@pytest.mark.parametrize("form", ["/file/{revision}/{name}.py", "/?a=blob;f={name};hb={revision}"])
def test_one_revision_of_each_file_is_content(visit, form):
    revisions = [sha1(bytes([number])).hexdigest() for number in range(20)]
    targets = [form.format(revision=revision, name=name) for name in NAMES[:10] for revision in revisions]

    def answer(request):
        name, revision = next(n for n in NAMES if n in request.target), re.search(r"\w{40}", request.target)[0]
        return f"<title>{name} at {revision[:12]}</title><h1>{name}</h1><pre>{prose(name)}</pre>"

    with Server({"/": article("home", *targets), "/robots.txt": robots()}, fallback=answer) as site:
        pages = visit(site.url()).pages
    assert all(any(name in url for url in pages) for name in NAMES[:10])
    assert len(pages) < 40


def test_what_was_learnt_outlives_the_run(tmp_path):
    with stories(*VIEWS["by its text"]) as site:
        for pages in range(10, 100, 10):
            gossamer.crawl(site.url(), tmp_path, delay=0, max_pages=pages)
    assert gossamer.open(tmp_path).status().complete
    assert len(paths(site)) <= len(STORIES) + 20


def test_shapes_shows_where_the_budget_went(visit):
    with stories(*VIEWS["by its text"]) as site:
        done = visit(site.url())
    shapes = {row["shape"]: row for row in rows("shapes", done.crawl.path)}
    assert sum(row["requests"] for row in shapes.values()) == len(paths(site))
    assert [shapes["/story/*"][key] for key in ("requests", "new_content", "decision")] == [60, 1, "fetch"]
    assert [shapes["/story/*?zeige=*"][key] for key in ("new_content", "queued", "decision")] == [0, 0, "skip views"]


def test_the_option_that_the_summary_names_stops_the_worst_waste(tmp_path):
    aliases = [f"/mirror/{name}" for name in NAMES]
    with Server({"/": article("home", *aliases, *STORIES[:1])}, fallback=article("the same")) as site:
        said = run("crawl", site.url(), "-o", tmp_path / "first", "--delay", 0).stderr
        remedy = shlex.split(re.search(r"/mirror/\* .*(--exclude .*)", said, re.DOTALL)[1].splitlines()[0])
        site.requests.clear()
        run("crawl", site.url(), "-o", tmp_path / "second", "--delay", 0, *remedy)
    assert paths(site) == ["/", STORIES[0]]


def test_tracking_parameters_cost_no_request(visit):
    hrefs = [f"{story}?{query}" for story in STORIES[:5] for query in ("utm_source=mail&utm_medium=x", "fbclid=1")]
    with Server({"/": article("home", *hrefs)}, fallback=lambda request: article(request.target)) as site:
        done = visit(site.url())
    assert paths(site) == ["/", *STORIES[:5]]
    assert not done.findings("broken")


def test_shapes_takes_many_small_folders_for_items(visit):
    with stories(*VIEWS["in the path"]) as site:
        done = visit(site.url())
    assert [row["shape"] for row in done.crawl.shapes()] == ["/story/*", "/story/*/*", "/"]


@pytest.mark.parametrize("twins", [True, False])
def test_www_is_a_copy_only_if_it_serves_the_same(visit, twins):
    def answer(request):
        name = request.target if twins else request.headers["host"] + request.target
        return article(name, *(f"http://{www}tea.test:{site.port}{story}" for story in STORIES for www in ("", "www.")))

    with Server({"/robots.txt": robots()}, fallback=answer) as site:
        done = visit(f"http://tea.test:{site.port}/", resolve="*.test:127.0.0.1", allow_private=True)
    assert set(paths(site)) == {"/", *STORIES}
    assert len(done.pages) <= 61 + 5 if twins else len(done.pages) == 121
    assert len(list(done.crawl.corpus(workers=1))) == (61 if twins else 121)
