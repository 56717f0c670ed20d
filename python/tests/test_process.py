"""Importing, threads, fork, caches and the command."""

import doctest
import importlib
import json
import pkgutil
import re
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import wavelane as wl
from wavelane import _plans

ROOT = Path(__file__).parents[2]


def python(source):
    command = [sys.executable, "-c", textwrap.dedent(source)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_importing_and_working_on_the_cpu_load_no_driver_or_optional_package():
    loaded = python("""
        import sys, wavelane as wl
        wl.signal.welch(wl.sort([3.0] * 300))
        print(*sys.modules, open("/proc/self/maps").read())
    """)
    assert "wavelane._core" in loaded
    assert not re.search(r" (scipy|dask|torch) |/(libOpenCL|libamdhip64|libcuda)\.", loaded)


@pytest.mark.skipif(sys.platform == "win32", reason="has no fork")
def test_a_child_of_fork_is_refused_only_if_its_parent_had_worked():
    printed = python("""
        import os, numpy as np, scipy.fft, wavelane as wl
        def in_child(work):
            if pid := os.fork():
                return os.waitpid(pid, 0)
            try:
                print(work(), flush=True)
            except RuntimeError as error:
                print("fork" in str(error), flush=True)
            os._exit(0)
        in_child(lambda: wl.sort([2, 1]))
        kept = [wl.fft.fft(np.ones((64, 4096))), wl.asarray([1.0]) + 1]
        for work in (lambda: wl.sort([2, 1]), lambda: kept[1] + 1, wl.devices, lambda: wl.open("hip")):
            in_child(work)
        in_child(kept.clear)
        with scipy.fft.set_backend(wl.fft):
            in_child(lambda: scipy.fft.dct([1.0]))
        print(wl.sort([2, 1]))
    """)
    assert printed.splitlines() == ["[1 2]", *["True"] * 4, "None", "[2.]", "[1 2]"]


def test_threads_get_their_own_results(device):
    def work(seed):
        x = np.random.default_rng(seed).random((3, 64 + seed % 3))
        np.testing.assert_allclose(
            wl.fft.irfft(wl.fft.rfft(x, device=device), x.shape[1], device=device), x, atol=1e-14
        )
        np.testing.assert_array_equal(wl.sort(x, device=device), np.sort(x))

    with ThreadPoolExecutor(8) as pool:
        assert len(list(pool.map(work, range(64)))) == 64


def test_the_gil_is_released():
    x, seen, go = np.random.default_rng(0).random(1 << 21), [], threading.Event()
    wl.sort(x[:2])
    other = threading.Thread(target=lambda: go.wait() and seen.append("other"))
    interval = sys.getswitchinterval()
    # The other thread can then run only where this one lets go.
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        wl.sort(x)
        seen.append("sorted")
    finally:
        sys.setswitchinterval(interval)
    other.join()
    assert seen == ["other", "sorted"]


def test_plans_are_kept_up_to_a_bound():
    wl.release_memory()
    wl.fft.fft(np.ones((2, 5)))
    [first] = _plans._recent.values()
    wl.fft.fft(np.ones((3, 5)))
    assert [*_plans._recent.values()] == [first]
    for length in range(1, 2 * _plans.MOST_PLANS):
        wl.fft.fft(np.ones(length))
    assert len(_plans._recent) == _plans.MOST_PLANS
    _plans.cached("huge", _plans.MOST_POINTS, object, is_captured=False)
    assert [*_plans._recent] == ["huge"]


def test_a_check_gives_a_report_that_the_command_reads(tmp_path):
    report = wl.check("cpu", filter="complex/known,extrema/nan", seed=5)
    assert (
        report
        and report.data["seed"] == "5"
        and re.search(r"^cpu .* cpu +[1-9]\d* +0 +0$", repr(report), re.MULTILINE)
    )
    assert report._repr_html_().startswith("<iframe sandbox")
    report.save(tmp_path / "saved.json")
    command = [
        sys.executable,
        "-m",
        "wavelane",
        "report",
        "--fleet",
        "--format=json",
        tmp_path / "saved.json",
    ]
    assert json.loads(subprocess.check_output(command))["attention"] == []
    with pytest.raises(ValueError, match="matches the filter"):
        wl.check("cpu", filter="nothing_of_the_kind")


def test_results_print_in_a_notebook():
    for result in (
        wl.describe(np.ones((2, 900)), 0),
        wl.compare([1.0], [2.0]),
        wl.asarray([1]) < 2,
        wl.devices(),
    ):
        assert re.fullmatch(r"<(table|pre)>.*</\1>", result._repr_html_(), re.DOTALL)
        assert 0 < len(repr(result)) < 2000


@pytest.mark.parametrize(
    "name", ["wavelane", *(own.name for own in pkgutil.walk_packages(wl.__path__, "wavelane."))]
)
def test_the_examples_in_docstrings(name):
    if "dask" in name:
        pytest.importorskip("dask")
    assert not doctest.testmod(importlib.import_module(name), extraglobs={"np": np, "wl": wl}).failed


@pytest.mark.parametrize("page", ["README.md", "python/README.md", "docs/python.md"])
def test_the_examples_in_the_docs(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    runnable = [block for block in blocks if not re.search("torch|Client", block)]
    assert python("\n".join(runnable)) and runnable
