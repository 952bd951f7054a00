"""Threads, progress and Ctrl-C. Each test waits for an event, never for a time."""

import signal
import subprocess
import sys
import threading

import pytest

import bccd


def test_progress_comes_on_the_calling_thread_and_can_stop_the_run(wide):
    seen = []

    def watch(stage, done, total):
        # Choosing the scales may be over before the first report.
        if "scales" in stage:
            return
        seen.append((threading.current_thread(), stage, done <= total))
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        bccd.discover(wide, progress=watch)
    [(thread, stage, is_within)] = seen
    assert (thread, is_within) == (threading.current_thread(), True)
    assert "variables" in stage


def test_the_bar_is_drawn_on_request(wide, capsys, monkeypatch):
    monkeypatch.setattr("bccd._jobs._QUIET_SECONDS", 0)
    for progress in True, False, None:
        bccd.discover(wide[:, :12], progress=progress)
        assert ("%" in capsys.readouterr().err) == bool(progress)


def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_run(wide):
    searching, reports = threading.Event(), []

    def interrupt():
        searching.wait()
        signal.raise_signal(signal.SIGINT)

    def watch(stage, done, total):
        reports.append(stage)
        searching.set()

    # With so long an interval, the other thread runs only when the GIL is released.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        threading.Thread(target=interrupt).start()
        with pytest.raises(KeyboardInterrupt):
            bccd.discover(wide, progress=watch)
    finally:
        sys.setswitchinterval(interval)
    assert not any("sampling" in stage for stage in reports)


def test_a_time_limit_gives_an_incomplete_result(wide):
    with pytest.warns(bccd.Note, match="cut short"):
        result = bccd.discover(wide[:, :50], time_limit=0)
    assert not result.complete
    with pytest.warns(bccd.Note, match="cut short"):
        assert list(bccd.discover(wide[:, :4], time_limit=0).non_edges.verdict) == ["unknown"] * 6
    exports = (result.to_networkx, result.to_causal_learn, lambda: result.to_matrix("pcalg"))
    for use in (*exports, lambda: bccd.compare(result, result)):
        with pytest.warns(bccd.Note, match="cut short"):
            use()


def test_threads_change_nothing(clinic):
    assert bccd.discover(clinic(400), threads=1) == bccd.discover(clinic(400), threads=3)


def test_the_command_starts_without_pandas():
    script = "import sys, bccd.__main__; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_version_is_the_commands(command):
    assert command("--version") == f"bccd {bccd.__version__}\n"


def test_every_public_name_is_documented():
    public = [getattr(bccd, name) for name in bccd.__all__]
    members = [
        getattr(each, name)
        for each in public
        if isinstance(each, type)
        for name in vars(each)
        if name[0] != "_"
    ]
    methods = [member for member in members if callable(member) or isinstance(member, property)]
    assert len(methods) > 40
    assert [each for each in public + methods if not each.__doc__] == []


def test_the_steps_of_a_study_report_progress_and_can_be_stopped(datasets):
    town = bccd.Network.read(datasets / "beach.bif", hide="heat")
    names = [f"x{at}" for at in range(30)]
    unknown = {
        "levels": dict.fromkeys(names, (0, 1)),
        "unknown_graph": True,
        "max_component": 1,
        "max_parents": 2,
    }
    seen = []

    def stop(stage, done, total):
        seen.append(stage)
        raise ZeroDivisionError

    for step in (
        lambda: bccd.simulate(town, rows=20_000_000, progress=stop),
        lambda: bccd.plan(f"dag {{ {' '.join(names)} }}", cover="resampled", progress=stop, **unknown),
        lambda: bccd.rehearse(town, rows=2_000_000, progress=stop),
    ):
        with pytest.raises(ZeroDivisionError):
            step()
    assert seen[:2] == ["simulating", "planning experiments"]
