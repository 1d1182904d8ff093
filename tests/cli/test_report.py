import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

MIB = 1 << 20
MARKUP = "<img src=x onerror=document.title=1><!--<script>"


def recording(pauses, **start):
    """A pause of 1 ms every 10 ms, but for one of 8 ms."""
    events = [{"event": "start", "time_ms": 0, "version": 1, "pid": 1, "program": "app",
               "collector": "g1", "pause_goal_ms": 5, "region_bytes": 2 * MIB} | start]
    for number in range(pauses):
        events.append({"event": "pause", "time_ms": 10 * number, "id": number, "kind": "young",
                       "cause": "growth", "ms": 8 if number == 5 else 1, "reclaimed": MIB,
                       "before": [MIB, 0, MIB, 0, 4 * MIB], "after": [0, 0, MIB, 0, 4 * MIB],
                       "phases_ms": [0, 0, 0, 1, 0]})
        events.append({"event": "regions", "time_ms": 10 * number + 1, "id": number,
                       "map": "E03S18Of9H2fF" * 8})
    return "".join(json.dumps(event) + "\n" for event in events)


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "window-size=1280,1400", *(["no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver
        assert driver.get_log("browser") == []


@pytest.fixture
def page(tool, browser, tmp_path):
    """Opens the report of the file `run`, and gives a way to find its elements."""
    def open_report():
        assert tool("report", "run").returncode == 0
        browser.get((tmp_path / "run.html").as_uri())
        assert browser.get_log("browser") == []
        return lambda name: browser.find_element(By.ID, name)
    return open_report


def test_a_real_run_shows_its_leak_and_keeps_names_as_text(tool, compiled, page, browser, tmp_path):
    program = shutil.copy(compiled("service.c"), tmp_path / MARKUP)
    tool("run", "--record", "run", "--", program, stdin="200000\n")
    find = page()
    assert find("program").text == MARKUP and browser.title.startswith(MARKUP)
    assert "leak" in find("leaks").text and "main" in find("leaks").text
    assert "of 2 MiB" in find("region-caption").text
    assert find("notes").text == ""


def test_a_killed_program_leaves_a_recording(tool, compiled, page):
    tool("run", "--record", "run", "--", compiled("service.c"), "kill", stdin="200000\n")
    assert "ends early" in page()("notes").text
    assert json.loads(tool("report", "--json", "run").stdout)["reclaimed_bytes"] > 50e6


def test_a_run_with_no_collection(tool, page):
    tool("run", "--record", "run", "--", "true")
    assert page()("region-caption").text == "No collection ran."


def test_a_hundred_thousand_collections_can_be_explored(page, browser, tmp_path):
    (tmp_path / "run").write_text(recording(100_000, program="</script>"))
    find = page()
    assert find("program").text == "</script>" and "100,000" in find("figures").text

    def picture(name):
        return browser.execute_script("return arguments[0].toDataURL()", find(name))

    whole = picture("pauses")
    webdriver.ActionChains(browser).drag_and_drop_by_offset(find("heap"), 20, 0).perform()
    assert picture("pauses") != whole
    find("reset").click()
    assert picture("pauses") == whole

    caption, by_role = find("region-caption").text, picture("regions")
    find("next").click()
    assert find("region-caption").text != caption
    find("colouring").send_keys("age")
    assert picture("regions") != by_role


def test_percentiles_utilisation_and_trace(tool, tmp_path):
    (tmp_path / "run").write_text(recording(200))
    summary = json.loads(tool("report", "--json", "--trace", "trace.json", "run").stdout)
    assert summary["pause_ms"]["young"] == {"count": 200, "total": 207, "p50": 1, "p90": 1,
                                            "p99": 1, "p99.9": 8, "max": 8, "over_goal": 1}
    utilisation = dict(summary["minimum_utilisation"])
    assert [utilisation[ms] for ms in (1, 10, 100)] == pytest.approx([0, 0.2, 0.83])
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    slices = [(event["ts"], event["dur"]) for event in events if event["ph"] == "X"]
    assert len(slices) == 200 and slices[5] == (50_000, 8000)


def test_opens_up_to_the_last_whole_event(tool, tmp_path):
    text = recording(3)
    (tmp_path / "run").write_text(text[:text.rindex('"cause"')])
    assert json.loads(tool("report", "--json", "run").stdout)["pause_ms"]["all"]["count"] == 2


@pytest.mark.parametrize("text, complaint", [
    ("", "not a recording"),
    ("[0.000s][info][gc] Using G1\n", "not a recording"),
    ('{"collector": "g1"}\n', "not a recording"),
    (recording(1, version=99), "version 99"),
    (recording(2).replace('"young"', "7"), "damaged at line 2"),
    (recording(2).replace("Of9", "\n"), "damaged at line 3"),
])
def test_a_bad_file_gets_one_line(tool, tmp_path, text, complaint):
    (tmp_path / "run").write_text(text)
    result = tool("report", "run")
    assert result.returncode == 1 and complaint in result.stderr and result.stderr.count("\n") == 1
    assert os.listdir(tmp_path) == ["run"]


def test_never_overwrites_the_recording(tool, tmp_path):
    (tmp_path / "run").write_text(recording(1))
    assert tool("report", "run", "-o", "./run").returncode == 2
    assert (tmp_path / "run").read_text() == recording(1)
