"""`--cluster local`."""

import shlex
import signal
import subprocess

import psutil
from cluster_checks import assert_whole, linked_web
from support import GOSSAMER, eventually

import gossamer


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_one_command_starts_a_cluster_that_ends_with_it(tmp_path):
    place = str(tmp_path / "my crawl")
    with linked_web(hosts=2, pages=10) as web:
        options = [*web.crawl_arguments, "-o", place, "--cluster", "local", "--workers", "1", "--delay", "3"]
        command = [*GOSSAMER, "crawl", *web.seeds, *options]
        with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
            eventually(lambda: web.requests or process.poll() is not None)
            family = [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
            ports = [each for member in family for each in member.net_connections() if each.status == "LISTEN"]
            process.send_signal(signal.SIGINT)
            said = process.communicate()[1]
        assert {each.laddr.ip for each in ports} == {"127.0.0.1"}
        assert process.returncode == 130 and "distributed" not in said, said
        assert len(family) > 2 and all(map(is_gone, family))

        gossamer.open(place).steer(delay=0)
        again = shlex.split(said.partition("To continue: gossamer")[2].splitlines()[0])
        subprocess.run([*GOSSAMER, *again, "--workers", "1"], check=True)
        assert_whole(place, web)
