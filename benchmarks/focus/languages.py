"""English topics on a translation of the Debian handbook: the share of a chapter found in as many pages, plus one."""

from statistics import mean

from crawls import options
from focus._sites import Site, opaque
from focus._trials import harvest
from measure import check, table

from gossamer.focus.model_files import DEFAULT_MODEL, MULTILINGUAL_MODEL

CHAPTERS = {
    "the-debian-project.html": "history and organisation of the project",
    "apt.html": "keeping software up to date",
    "solving-problems.html": "troubleshooting and finding help",
    "network-infrastructure.html": "networking",
    "workstation.html": "office and desktop applications",
    "security.html": "security",
    "debian-packaging.html": "building packages",
    "conclusion.html": "the future",
}
MODELS = {"words": "none", "English model": DEFAULT_MODEL, "multilingual": MULTILINGUAL_MODEL}


def main():
    language = options(__doc__, language=("de-DE", "a translation's folder")).language
    site, rows = Site("handbook"), []
    site.root = site.root.with_name(language)  # its files have the same names
    for chapter, topic in CHAPTERS.items():
        up = f'<link rel="up" href="{chapter}"'.encode()
        wanted = {opaque(chapter)} | {key for key, path in site.paths.items() if up in (site.root / path).read_bytes()}
        preferences = {"topic": topic, "language": language.partition("-")[0]}
        rates = {way: harvest(site, wanted, model, extra=1, **preferences) for way, model in MODELS.items()}
        rows.append({"topic": topic, "pages": len(wanted)} | rates)
    means = {way: mean(row[way] for row in rows) for way in MODELS}
    table([*rows, {"topic": "mean", "pages": ""} | means])
    check({"the multilingual model finds most": means["multilingual"] == max(means.values())})


if __name__ == "__main__":
    main()
