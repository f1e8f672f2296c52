"""A real browser for the tests of pages: Debian's Chromium, driven by Playwright.

Ask for the fixture `tab`. It is a Playwright page that reaches only files and this machine.
"""

import os
import re
import shutil
import subprocess

import pytest

from tests import forking
from tests.support import COMMAND

REMOTE = re.compile(r"^(?!file:|data:|http://(127\.0\.0\.1|localhost)[:/])")


def program(name):
    """The path of one that .ci/run installs. Elsewhere, a test that lacks it is skipped."""
    if (path := shutil.which(name)) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"It needs {name}. See .ci/run.")
    return path


@pytest.fixture
def tab():
    """The test fails if the page asks the network for anything, raises, or opens a dialog."""
    from playwright.sync_api import sync_playwright

    faults = []

    def refuse(route):
        faults.append(f"It asked for {route.request.url}")
        route.abort()

    def dismiss(dialog):
        faults.append(f"It opened a dialog: {dialog.message}")
        dialog.dismiss()

    # One a test: Playwright holds the thread's event loop, which the notebook's test needs.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
        )
        page = browser.new_page()
        page.context.route(REMOTE, refuse)
        page.on("pageerror", lambda error: faults.append(f"It raised {error}"))
        page.on("dialog", dismiss)
        yield page
        browser.close()
    assert faults == []


@pytest.fixture
def start(tab):
    """Starts a command, and opens the address that it prints."""
    processes = []

    def start(*arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        processes.append(process := forking.Forked([*COMMAND, *arguments], **pipes))
        printed = ""
        while not (address := re.search(r"http://127\.0\.0\.1:\d+/\S+/", printed)):
            line = process.stdout.readline()
            assert line, printed
            printed += line
        tab.goto(address[0])
        return process

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def see(tab, text):
    tab.get_by_text(text).wait_for(timeout=120_000)


def press_on_picture(tab, x, y):
    """In shares of its sides, from the top left."""
    tab.wait_for_function("document.images[0].style.getPropertyValue('--aspect')")
    box = tab.locator("img").bounding_box()
    tab.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
    tab.mouse.down()


def let_play(tab, steps):
    """Until the take has at least that many more."""
    count = "+document.querySelector('#counts').textContent.match(/Step (\\d+)/)[1]"
    tab.wait_for_function(f"{count} >= {tab.evaluate(count) + steps}", timeout=120_000)


def assert_whole(tab):
    """Every picture has been decoded, and nothing sticks out of a laptop's or a phone's screen."""
    assert tab.evaluate("[...document.images].every(i => i.complete && i.naturalWidth && i.alt)")
    for width in (400, 1280):
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
