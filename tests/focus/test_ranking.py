"""Finding the way in, keeping to a section, and sharing the budget."""

import random

import msgspec
import pytest
from support import run

import gossamer
from gossamer.focus.atlas import SLOTS
from gossamer.focus.guide import Guide
from gossamer.spec.options import build_spec
from gossamer.testing import Response, Server
from gossamer.web.html import read_page

PROSE = "The committee met on Tuesday and agreed that the old bridge should be repaired before the winter comes. "


def page(title, *links, crumbs=(), text=PROSE):
    trail = "".join(f'<a href="{target}">{name}</a>' for target, name in crumbs)
    items = "".join(f'<li><a href="{target}">{name}</a>' for target, name in links)
    return f"<title>{title}</title><div class=breadcrumbs>{trail}</div><h1>{title}</h1><p>{text}</p><ul>{items}</ul>"


def numbered(prefix, count, name="Item"):
    return [(f"/{prefix}{number}", f"{name} {number}") for number in range(count)]


def fetched(routes, folder, **options):
    with Server(routes, fallback=lambda request: page(f"Page {request.target}")) as site:
        gossamer.crawl([site.url("/")], folder, delay=0, **options)
    return [target for target in site.targets if target != "/robots.txt"]


def manual(hub="/hub"):
    """The section's pages never name the topic. Each also links to a page outside that has one word of it."""
    routes = {"/": page("Home", *numbered("news", 40, "Boats for sale"), ("/guide", "Reference guide"))}
    routes["/guide"] = page("Reference guide", *numbered("other", 20), (hub, "Sailing boats"))
    routes["/hub"] = page("Sailing boats", *numbered("part", 40), crumbs=[("/", "Home"), ("/guide", "Guide")])
    for number in range(40):
        crumbs = [("/", "Home"), ("/guide", "Guide"), ("/hub", "Up")]
        routes[f"/part{number}"] = page(f"Item {number}", (f"/news{number}", "Boats for sale"), crumbs=crumbs)
    return routes


def test_it_opens_the_guide_and_keeps_to_the_section(tmp_path):
    order = fetched(manual(), tmp_path, topic=["sailing boats"], max_pages=40)
    assert order.index("/guide") < 8
    assert sum(target.startswith("/part") for target in order) >= 28


def test_a_resumed_crawl_stays_in_the_section(tmp_path):
    with Server(manual(), fallback=lambda request: page(f"Page {request.target}")) as site:
        gossamer.crawl([site.url("/")], tmp_path, delay=0, topic=["sailing boats"], max_pages=20)
        before = len(site.targets)
        gossamer.crawl([site.url("/")], tmp_path, max_pages=35)
    assert sum(target.startswith("/part") for target in site.targets[before:]) >= 13


def test_a_list_is_credited_through_redirects(tmp_path):
    routes = {"/": page("Home", *numbered("a", 30)) + page("Home", *numbered("b", 30))}
    for target, _ in numbered("a", 30) + numbered("b", 30):
        routes[target] = Response(301, headers={"Location": f"{target}/"})
        routes[f"{target}/"] = page(f"{'Sailing' if target[1] == 'b' else 'Cooking'} {target}")
    order = fetched(routes, tmp_path, topic=["sailing"], max_pages=25)
    assert all(target.startswith("/b") for target in order[-12:])


def test_a_topic_is_found_by_its_acronym(tmp_path):
    routes = {"/": page("Home", *numbered("p", 20), ("/plain", "The dns of it"), ("/x", "DNS"))}
    assert fetched(routes, tmp_path, topic=["domain name system"], max_pages=2)[1] == "/x"


def test_a_rare_word_of_the_topic_counts_for_more(tmp_path):
    routes = {"/": page("Home", ("/common", "Data"), *numbered("p", 20), ("/rare", "Geographic"))}
    assert fetched(routes, tmp_path, topic=["geographic data"], max_pages=2)[1] == "/rare"


def test_a_clipped_word_leads_the_way_but_gives_no_score(tmp_path):
    routes = {"/": page("Home", *numbered("p", 20), ("/x", "mod_auth")), "/x": page("mod_auth")}
    assert fetched(routes, tmp_path, topic=["authentication"], max_pages=2)[1] == "/x"
    assert [row["score"] for row in gossamer.open(tmp_path).pages()] == [0, 0]


def test_while_it_searches_no_budget_goes_on_requests_in_parallel(tmp_path):
    routes = {"/": page("Home", ("/hub", "Sailing"), *numbered("other", 20))}
    routes["/hub"] = page("Sailing", *numbered("part", 20, "Sailing"))
    order = fetched(routes, tmp_path, topic=["sailing"], max_pages=5, per_host=8)
    assert [target[:4] for target in order] == ["/", "/hub", "/par", "/par", "/par"]


def test_links_that_name_the_topic_stay_ahead_however_many_have_failed(tmp_path):
    routes = {"/": page("Home", *numbered("hub", 250, "Sailing"))}
    routes |= {target: page(f"List {target}", *numbered(f"leaf{target}-", 10)) for target, _ in numbered("hub", 250)}
    order = fetched(routes, tmp_path, topic=["sailing"], max_pages=250, not_trap=["."])
    assert sum(target.startswith("/hub") for target in order[-80:]) >= 72


def three_subjects():
    """Every link to the topic names it. No link names an entity, and only their hubs' titles do."""
    routes = {"/": page("Home", *numbered("sail", 80, "Sailing"), ("/ada", "Ada Lovelace"), ("/alan", "Alan Turing"))}
    for prefix, name in (("sail", "Sailing"), ("ada", "Ada Lovelace"), ("alan", "Alan Turing")):
        routes[f"/{prefix}"] = page(name, *numbered(prefix, 80))
        routes |= {
            target: page(f"Note {target}", text=f"{PROSE * 3} {name}. {name}.") for target, _ in numbered(prefix, 80)
        }
    return routes


@pytest.mark.parametrize(("weight", "per_host", "shares"), [(1, 1, (20, 20, 20)), (0.25, 4, (27, 27, 7))])
def test_subjects_share_the_budget_by_weight(tmp_path, weight, per_host, shares):
    subjects = {"topic": ["sailing"], "entity": ["Ada Lovelace", f"Alan Turing={weight}"]}
    order = fetched(three_subjects(), tmp_path, max_pages=61, per_host=per_host, **subjects)
    found = [sum(target.startswith(prefix) for target in order) for prefix in ("/sail", "/ada", "/alan")]
    assert found == pytest.approx(shares, abs=4)


def test_one_subjects_pages_do_not_discredit_a_list_for_another(tmp_path):
    routes = {"/": page("Home", *numbered("note", 30), *numbered("sail", 30, "Sailing"))}
    routes |= {target: page(name, *numbered(f"leaf{target}-", 5)) for target, name in numbered("sail", 30, "Sailing")}
    routes["/note5"] = page("Ada Lovelace")
    assert "/note5" in fetched(routes, tmp_path, topic=["sailing"], entity=["Ada Lovelace"], max_pages=24)


def test_the_summary_gives_the_harvest_of_each(tmp_path):
    subjects = ("--topic", "sailing", "--entity", "Ada Lovelace", "--entity", "Nobody Known")
    with Server(three_subjects()) as site:
        said = run("crawl", site.url("/"), "-o", tmp_path, *subjects, "--delay", 0, "--max-pages", 30).stderr
    harvests = gossamer.open(tmp_path).status().harvests
    assert harvests["entity Nobody Known"] == 0 < min(harvests["topic sailing"], harvests["entity Ada Lovelace"])
    assert f"{harvests['topic sailing']:.0%} on the topic sailing" in said


def guide_for(**options):
    guide = Guide(build_spec(None, ["http://site.test/"], options))
    guide.start()
    return guide


def test_memory_is_bounded_and_forgotten_urls_keep_a_priority():
    guide, chance, stored = guide_for(topic=["sailing"]), random.Random(0), {}
    for number, count in enumerate([11_000, 9000, 9000, 9000, 9000]):
        links = [(f"/{number}-{n}", "Sailing" if chance.random() < 0.01 else "Item") for n in range(count)]
        url = f"http://site.test/{number}"
        stored |= guide.assess(url, 1, None, read_page(page("List", *links).encode(), url, "text/html"), {}).evidence
    assert len(stored) == 47_000 > SLOTS >= len(guide.ranking.atlas.slots)
    forgotten = [(url, said) for url, said in stored.items() if url not in guide.ranking.atlas.slots][::5]
    named, others = (
        [guide.priority(url, 2, said) for url, said in forgotten if (b"Sail" in said) == is_named]
        for is_named in (True, False)
    )
    assert min(named) > max(others) > 0


def test_evidence_of_the_first_format_is_read():
    old = [7, "Sailing\n", 0.9, 0, 0, 0, 0, 1, 0, 0, 0, False, False, 3, [[5, 0.0, 0.0]], "de", None, ["wiki", None]]
    old[2:7] = map(float, old[2:7])
    url, evidence = "http://site.test/x", msgspec.msgpack.encode(old)
    assert guide_for(topic=["sailing"]).priority(url, 2, evidence) > 0.5
    assert guide_for(topic=["sailing"], language=["en", "de=0"]).priority(url, 2, evidence) is None
