"""Times keys from the moment that Chromium gets them to the env's `step`, while the page plays."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

PRESSES = 100
TASKS = {
    "Pendulum, 30 steps a second": ["env=pendulum"],
    "Hopper, 125 steps a second": ["env=hopper", "+env.kwargs.terminate_when_unhealthy=false"],
}
LISTENING = """
    window.times = []; window.frames_shown = 0;
    for (const name of ["keydown", "keyup"])
        addEventListener(name, (event) => times.push(performance.timeOrigin + event.timeStamp));
    document.images[0].addEventListener("load", () => frames_shown++);
"""


class Timed(gym.Wrapper[Any, Any, Any, Any]):
    def step(self, action: Any) -> Any:
        print("step", time.time(), action[0], flush=True)
        return self.env.step(action)


def measure(tab: Any, task: list[str]) -> list[str]:
    timed = "env.wrappers=[{_target_:latency.Timed,_partial_:true}]"
    command = [sys.executable, "-m", "imitation.cli", "record", "expert=person", "out=take.npz"]
    command += [*task, timed, "+env.kwargs.max_episode_steps=1000000"]
    paths = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    with (log := Path("steps.txt")).open("w") as output:
        process = subprocess.Popen(command, stdout=output, env=os.environ | {"PYTHONPATH": paths})
    try:
        while not (address := re.search(r"http://\S+/\n", log.read_text())):
            assert process.poll() is None
            time.sleep(0.1)
        tab.goto(address[0].strip())
        tab.get_by_text("Ready.").wait_for()
        tab.keyboard.press("Space")
        time.sleep(1)
        tab.evaluate(LISTENING)
        start = time.time()
        for number, pause in enumerate(np.random.default_rng(0).uniform(0.2, 0.3, PRESSES)):
            (tab.keyboard.up if number % 2 else tab.keyboard.down)("ArrowRight")
            time.sleep(pause)
        sent, frames = tab.evaluate("[times, frames_shown]")
        end = time.time()
    finally:
        process.kill()
        process.wait()
    times, actions = np.array(re.findall(r"step (\S+) (\S+)\n", log.read_text()), float).T
    arrivals = times[1:][np.diff(actions) != 0]
    assert len(arrivals) == len(sent) == PRESSES
    delays = np.percentile(1000 * arrivals - sent, [50, 95, 100])
    rates = np.array([frames, np.count_nonzero((start < times) & (times < end))]) / (end - start)
    return [*(f"{each:.0f}" for each in delays), *(f"{each:.1f}" for each in rates)]


if __name__ == "__main__":
    from playwright.sync_api import sync_playwright

    header = ["", "Median ms", "95th percentile", "Longest", "Frames a second", "Steps a second"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        rows = [[name, *measure(browser.new_page(), task)] for name, task in TASKS.items()]
    Path("summary.json").write_text(json.dumps({"table": [header, *rows]}))
