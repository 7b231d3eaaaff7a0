import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        options = {
            "executable_path": shutil.which("chromium"),
            "args": ["--disable-gpu", "--disable-quic"],
        }
        with closing(playwright.chromium.launch(**options)) as browser:
            yield browser


def log_in(page, secret):
    page.get_by_label("Name").fill("demo")
    page.get_by_label("Secret").fill(secret)
    page.get_by_role("button", name="Log in").click()


def give_order(page, action, reason, **choices):
    page.get_by_role("button", name=action, exact=True).click()
    for name, choice in choices.items():
        page.select_option(f"[name={name}]", choice)
    page.get_by_label("Reason").fill(reason)
    page.get_by_role("button", name="Confirm").click()
