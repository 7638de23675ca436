"""Using a report in Chromium, as its reader would."""

import itertools
import subprocess

_AFTER_HASH_CHANGE = "(hash) => new Promise((done) => { addEventListener('hashchange', done); %s })"


class Tab:
    """Wraps a Playwright `page`. Each action waits until the item browser shows its result."""

    _visits = itertools.count()

    def __init__(self, page):
        self.page = page

    def _settle(self):
        self.page.wait_for_selector("#items[aria-busy=false]", state="attached")

    def open(self, report, filters="", width=1200):
        self.page.set_viewport_size({"width": width, "height": 900})
        # Another query makes it another document, where another hash alone would not.
        self.page.goto(f"{report.path.as_uri()}?{next(self._visits)}{filters}")
        self._settle()

    def follow(self, address):
        """As if it were typed into the address bar."""
        self.page.evaluate(_AFTER_HASH_CHANGE % "location.hash === hash ? done() : (location.hash = hash)", address)
        self._settle()

    def back(self):
        self.page.evaluate(_AFTER_HASH_CHANGE % "history.back()")
        self._settle()

    def click(self, selector):
        self.page.locator(selector).first.click()
        self._settle()

    def choose(self, name, value):
        field = self.page.locator(f"#filters [name='{name}']")
        field.fill(value) if name in ("id", "q") else field.select_option(value=value)
        self._settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self._settle()

    def each(self, selector, expression):
        return self.page.eval_on_selector_all(selector, f"(all) => all.map((e) => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def printed(self):
        """The text of each A4 page, with single spaces."""
        text = subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=self.page.pdf(format="A4")).decode()
        return [" ".join(page.split()) for page in text.split("\f")]

    @property
    def address(self):
        return self.page.evaluate("location.hash")

    @property
    def ids(self):
        return self.texts(".item h4")

    @property
    def notices(self):
        return self.texts("#notices p")
