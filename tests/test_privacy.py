import os
import re
import shutil
import subprocess
import sys
from functools import partial

import pytest

from gritner.telemetry import SWITCHES

# Nothing can leave a network namespace that has loopback alone, whatever the program in it tries.
ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
STRACE = ["strace", "-f", "-qq", "--seccomp-bpf", "-s", "200", "-e", "trace=connect,execve", "-o"]

# A tagger that finds nothing, and checks in each worker and actor that telemetry is off.
PRELUDE = """
import os, types
import gritner

def as_document(text):
    return gritner.Document(text) if isinstance(text, str) else text

def load():
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
    return types.SimpleNamespace(pipe=lambda texts: [as_document(one) for one in texts])
"""
WORKERS = """
if __name__ == "__main__":
    from gritner.serving.workers import tag_in_workers
    del os.environ["ORT_DISABLE_TELEMETRY"]  # A worker must not count on inheriting it.
    documents = [gritner.Document("word " * 4000) for _ in range(3)]
    assert len(list(tag_in_workers(documents, load, 2, "job", None))) == 3
"""
CLUSTERS = """
import ray.data
from gritner.serving import cluster
del os.environ["ORT_DISABLE_TELEMETRY"]  # As on another machine of a cluster.
with cluster.connected(None):
    dataset = ray.data.range(1).map(lambda _: {"text": "Paris"})
assert not ray.is_initialized()
assert len(cluster.tagged_dataset(dataset, load, "text", 1, 1).take_all()) == 1
ray.shutdown()
"""

plain_environment = {name: value for name, value in os.environ.items() if name not in SWITCHES}
run = partial(subprocess.run, env=plain_environment, capture_output=True, text=True, timeout=200)


@pytest.fixture
def traced(tmp_path, write):
    """Runs a script in isolation, and returns the calls with which its processes connected or began."""
    command = [*ISOLATED, *STRACE, tmp_path / "trace"]
    if not shutil.which("unshare") or run([*command, "true"]).returncode:
        pytest.skip("this needs strace, iproute2 and the right to make a network namespace")

    def trace(script):
        outcome = run([*command, sys.executable, write("script.py", script)])
        assert outcome.returncode == 0, outcome.stderr
        return (tmp_path / "trace").read_text()

    return trace


def outside(trace):
    """A name lookup counts, even if the name server is on loopback."""
    calls = re.findall(r"connect\(.*AF_INET.*", trace)
    return [call for call in calls if "htons(53)" in call or not re.search(r'127\.0\.0\.1"|"::1"', call)]


def test_no_cluster_that_we_start_reaches_out(traced):
    trace = traced(PRELUDE + CLUSTERS)
    assert len(re.findall(r'execve\("[^"]*/gcs_server"', trace)) == 2
    assert "dashboard/dashboard.py" not in trace
    assert "127.0.0.1" in trace
    assert outside(trace) == []


def test_tagging_connects_to_nothing(traced, tagger):
    script = "import gritner\nassert gritner.load(repair=False)('Angela Merkel spoke.').entities"
    assert "AF_INET" not in traced(script)


def test_telemetry_is_off_in_workers(write):
    outcome = run([sys.executable, write("script.py", PRELUDE + WORKERS)])
    assert outcome.returncode == 0, outcome.stderr


@pytest.mark.parametrize("first", ["", "import huggingface_hub.constants"])
def test_the_hub_client_reports_nothing(first):
    script = f"""{first}
import gritner.telemetry
gritner.telemetry.turn_off()
from huggingface_hub import constants
print(constants.HF_HUB_DISABLE_TELEMETRY)
"""
    assert run([sys.executable, "-c", script]).stdout == "True\n"
