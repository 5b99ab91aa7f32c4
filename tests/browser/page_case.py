"""Drives `reckon web` through Debian's Chromium. An error in its console fails a test.

Usage: RECKON=PATH_OF_RECKON python -m unittest discover tests/browser
"""

import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import ClassVar

from playwright.sync_api import Browser, ConsoleMessage, Locator, expect, sync_playwright

CHROMIUM = "/usr/bin/chromium"

# Far more than anything here takes. It turns a hang into a failure, and times nothing.
PATIENCE_MS = 30_000

DROP_A_FILE = """([target, name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


class PageCase(unittest.TestCase):
    reckon = Path(os.environ["RECKON"]).resolve()
    url: ClassVar[str]
    browser: ClassVar[Browser]

    @classmethod
    def setUpClass(cls) -> None:
        command = [str(cls.reckon), "web", "--listen", "127.0.0.1:0", "--no-open"]
        server = cls.enterClassContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        cls.addClassCleanup(server.kill)
        assert server.stdout
        cls.url = server.stdout.readline().strip()

        playwright = cls.enterClassContext(sync_playwright())
        cls.browser = cls.enterClassContext(playwright.chromium.launch(executable_path=CHROMIUM))
        expect.set_options(timeout=PATIENCE_MS)

    def setUp(self) -> None:
        self.context = self.browser.new_context(permissions=["clipboard-read", "clipboard-write"])
        self.page = self.enterContext(self.context).new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.job = self.page.locator("section:not([hidden])")
        self.answer = self.job.locator(".answer")

        self.errors: list[str] = []
        self.page.on("console", self.note_if_error)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))

    def tearDown(self) -> None:
        self.assertEqual(self.errors, [], "errors in the console")

    def note_if_error(self, message: ConsoleMessage) -> None:
        if message.type == "error":
            self.errors.append(message.text)

    def visit(self, job: str) -> None:
        self.page.goto(f"{self.url}/#{job}")
        expect(self.page.locator(f"#{job} .answer pre")).to_be_visible()

    def button(self, name: str, exact: bool = False) -> Locator:
        return self.job.get_by_role("button", name=name, exact=exact)

    def cell(self, label: str) -> Locator:
        return self.job.get_by_label(label, exact=True)

    def figures_of(self, name: str) -> Locator:
        """The first row in the answer's tables that has this name."""
        return self.answer.get_by_role("row").filter(has_text=name).first

    def field(self, option: str) -> Locator:
        return self.job.locator(f"[name='{option}']").last

    def set_folded(self, option: str, text: str) -> None:
        self.job.locator("form details").evaluate("details => details.open = true")
        self.field(option).fill(text)

    def paste(self, text: str, cell: str | None = "Header of column 1") -> None:
        """With no cell, it goes wherever the cursor is."""
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        if cell:
            self.cell(cell).focus()
        self.page.keyboard.press("Control+V")

    def open_file(self, name: str, text: str) -> None:
        with self.page.expect_file_chooser() as chooser:
            self.button("Open a file").click()
        chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": text.encode()})
        expect(self.job.locator(".file")).to_contain_text(name)

    def drop_file(self, name: str, contents: bytes) -> None:
        self.page.evaluate(DROP_A_FILE, [self.job.element_handle(), name, list(contents)])
        expect(self.job.locator(".file")).to_contain_text(name)

    def download(self, label: str) -> tuple[str, str]:
        """The file's name and its text."""
        with self.page.expect_download() as download:
            self.button(label).first.click()
        return download.value.suggested_filename, download.value.path().read_text()

    def reload(self) -> None:
        """Waits for the save under way, since transactions run in the order of their start."""
        self.page.evaluate("import('/store.js').then((store) => store.load('power'))")
        self.page.reload()

    def assert_the_command_gives_the_same_csv(self, label: str) -> None:
        name, table = self.download("Save the table")
        _, on_the_page = self.download(label)
        arguments = shlex.split(self.answer.locator("pre").inner_text())[1:]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, name).write_text(table)
            command = [str(self.reckon), *arguments, "--format", "csv"]
            run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
        self.assertEqual(on_the_page, "\ufeff" + run.stdout)
