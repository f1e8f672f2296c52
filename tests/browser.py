"""A real browser for the tests of pages: Debian's Chromium, driven by Playwright.

Ask for the fixture `tab`. It is a Playwright page that reaches only files and this machine.
"""

import os
import re
import shutil

import pytest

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


def assert_whole(tab):
    """Every picture has been decoded, and nothing sticks out of a laptop's or a phone's screen."""
    assert tab.evaluate("[...document.images].every(i => i.complete && i.naturalWidth && i.alt)")
    for width in (400, 1280):
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
