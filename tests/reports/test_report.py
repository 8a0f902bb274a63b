import json

import turbohtml

import gossamer
from gossamer.crawler.protocol import Times
from gossamer.crawler.run.bottleneck import total_times
from gossamer.testing import Server


def test_the_time_chart_has_every_phase_that_a_run_timed(tmp_path):
    with Server({"/": "<p>Tea"}) as site:
        crawl = gossamer.crawl(site.url("/"), tmp_path, delay=0)
    times = total_times([Times(**dict.fromkeys(Times.__struct_fields__, 1.0))]) | {"translating": 2.0}
    status = tmp_path / "status.json"
    status.write_text(json.dumps(json.loads(status.read_text()) | {"times": times}))
    (chart,) = [
        each for each in turbohtml.parse(crawl.report()).select("section") if "Where the time went" in each.text
    ]
    labels = [cell.text.strip() for cell in chart.select(".name")]
    assert len(labels) == len(times)
    assert {"Looking up names", "Rendering", "Translating"} <= set(labels)
