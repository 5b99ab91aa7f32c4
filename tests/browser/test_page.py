"""Drives each job of `reckon web` through Debian's Chromium. An error in its console fails a test.

Usage: python test_page.py PATH_OF_RECKON [PageTest.test_name ...]
"""

import random
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import ClassVar

from playwright.sync_api import Browser, ConsoleMessage, Locator, expect, sync_playwright

CHROMIUM = "/usr/bin/chromium"

# Far more than anything here takes. It turns a hang into a failure, and times nothing.
PATIENCE_MS = 30_000

# As the first release of the page stored it. Every later one must open this, so never edit it.
WORK_OF_VERSION_1 = """{
  "version": 1,
  "rows": [["Town", "Seats", "Old"], ["Ash", "5", "1"], ["Birch", "3", "1"], ["Elm", "?", "1"],
           ["Cedar", "2", "1"]],
  "usesFile": false,
  "settings": [
    {"option": "--quota", "value": "2/3"},
    {"option": "--weight-column", "value": "Seats"},
    {"option": "--shapley-shubik", "value": null},
    {"option": "--skip-lines", "value": "4", "label": "Lines left out: 4"}
  ],
  "earlierRows": [["Town", "Votes"], ["Oak", "4"], ["Pine", "3"], ["Yew", "2"]],
  "earlierSettings": [{"option": "--quota", "value": "8"}]
}"""

# Likewise, for work whose table is a file.
STORE_A_FILE_OF_VERSION_1 = """async () => {
  localStorage.setItem("reckon.percentiles", JSON.stringify({
    version: 1, rows: [["Minutes"], ["1"]], usesFile: true,
    settings: [{option: "--quantiles", value: "50%"}], earlierRows: null, earlierSettings: [],
  }));
  const opening = indexedDB.open("reckon", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  await new Promise((done) => { opening.onsuccess = done; });
  const writing = opening.result.transaction("files", "readwrite");
  writing.objectStore("files").put(new File(["ms\\n10\\n737\\n900\\n"], "old.csv"), "percentiles");
  await new Promise((done) => { writing.oncomplete = done; });
}"""


class PageTest(unittest.TestCase):
    reckon: ClassVar[Path]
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
        context = self.browser.new_context(permissions=["clipboard-read", "clipboard-write"])
        self.page = self.enterContext(context).new_page()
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

    def button(self, name: str) -> Locator:
        return self.job.get_by_role("button", name=name)

    def cell(self, label: str) -> Locator:
        return self.job.get_by_label(label, exact=True)

    def figures_of(self, name: str) -> Locator:
        """The first row in the answer's tables that has this name."""
        return self.answer.get_by_role("row").filter(has_text=name).first

    def paste(self, text: str) -> None:
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.cell("Title of column 1").press("Control+V")

    def open_file(self, name: str, text: str) -> None:
        with self.page.expect_file_chooser() as chooser:
            self.button("Open a file").click()
        chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": text.encode()})

    def download(self, label: str) -> str:
        with self.page.expect_download() as download:
            self.button(label).click()
        return download.value.path().read_text()

    def assert_the_command_gives_the_same_csv(self) -> None:
        arguments = shlex.split(self.answer.locator("pre").inner_text())[1:]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "table.tsv").write_text(self.download("Save the table"))
            command = [str(self.reckon), *arguments, "--format", "csv"]
            run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
        self.assertEqual(self.download("Figures as CSV"), run.stdout)

    def test_power_follows_what_is_typed(self) -> None:
        self.visit("power")
        expect(self.answer).to_contain_text("This example is made up")
        self.cell("Votes, line 2").fill("430")
        expect(self.figures_of("Ashford")).to_contain_text("100.00%")
        expect(self.figures_of("Holt")).to_contain_text("dummy")

        self.cell("Town, line 2").fill("<u>Ash</u>")
        expect(self.figures_of("<u>Ash</u>")).to_be_visible()
        expect(self.answer.locator("figure").first).to_contain_text("<u>Ash</u>")
        expect(self.job.locator("u")).to_have_count(0)

        self.assert_the_command_gives_the_same_csv()
        self.assertIn("Brockley", self.download("Report to print"))
        self.assertIn("<svg", self.download("Chart as SVG"))

    def test_a_doubt_shows_its_row_and_its_remedy_works(self) -> None:
        self.visit("power")
        self.cell("Votes, line 3").fill("many")
        error = self.job.get_by_role("alert")
        expect(error).to_contain_text("Brockley")
        expect(error.locator("mark")).to_have_text("many")

        self.button("leave out line 3").click()
        expect(self.answer).to_contain_text("A motion needs 44 votes")
        expect(error).to_have_count(0)
        expect(self.cell("Town, line 3")).to_have_value("Carrow")

        self.button("Back to the earlier table").click()
        expect(self.cell("Votes, line 3")).to_have_value("many")

    def test_a_fairer_plan_can_be_edited(self) -> None:
        self.visit("power")
        self.job.get_by_label("Find votes whose power matches population").check()
        self.job.get_by_label("Votes to hand out").fill("30")
        expect(self.answer.locator("pre")).to_contain_text("--total-votes 30")

        self.answer.get_by_role("button", name="Edit").first.click()
        expect(self.answer.locator("pre")).to_contain_text("--compare-column")
        plan = [self.cell(f"Plan to try, line {line}").input_value() for line in range(2, 10)]
        self.assertEqual(sum(map(int, plan)), 30)
        expect(self.cell("Votes, line 2")).to_have_value("43")
        expect(self.figures_of("Holt")).not_to_contain_text("-100.00%")
        self.cell("Plan to try, line 9").fill("0")
        expect(self.figures_of("Holt")).to_contain_text("-100.00%")

        self.button("Back to the earlier table").click()
        expect(self.cell("Plan to try, line 2")).to_have_count(0)
        expect(self.cell("Votes, line 2")).to_have_value("43")

    def test_long_work_can_be_cancelled(self) -> None:
        self.visit("power")
        numbers = random.Random(1)
        rows = [f"Holder {holder},{numbers.randrange(10**15)}\n" for holder in range(60)]
        self.open_file("holders.csv", "Name,Votes\n" + "".join(rows))
        expect(self.job.get_by_role("progressbar")).to_be_visible()
        self.button("Cancel").click()
        expect(self.job.get_by_role("status")).to_contain_text("Cancelled")

        self.open_file("few.csv", "Name,Votes\nOak,4\nPine,3\nYew,2\n")
        expect(self.figures_of("Oak")).to_contain_text("33.33%")

    def test_coalitions_follow_picks_and_refusals(self) -> None:
        self.visit("coalitions")
        expect(self.answer).to_contain_text("Harbour + Meadow")
        self.job.get_by_label("The party that refuses").select_option("Meadow")
        self.job.get_by_label("The party that is refused").select_option("Harbour")
        self.button("Add").click()
        expect(self.answer).not_to_contain_text("Harbour + Meadow")
        expect(self.answer).to_contain_text("Meadow + Lantern + Quarry")

        self.job.get_by_role("checkbox", name="Lantern").check()
        expect(self.answer).to_contain_text("11 short of the 61 needed")
        self.assert_the_command_gives_the_same_csv()

    def test_a_pasted_ledger_is_settled(self) -> None:
        self.visit("settle")
        self.paste("Paid by\tAmount\nAna\t90.00\nBo\t30.00\nCy\t0.00\n")
        expect(self.answer).to_contain_text("Bo pays Ana 10.00.")
        expect(self.answer).to_contain_text("Cy pays Ana 40.00.")
        self.assert_the_command_gives_the_same_csv()

    def test_a_payment_is_divided_with_its_statement(self) -> None:
        self.visit("payment")
        # A tenth of the losses, which sum to 14,712.00.
        self.job.get_by_label("The sum to divide").fill("1471.20")
        expect(self.figures_of("Brandt")).to_contain_text("420.00")
        self.assertIn("420.00", self.download("Report to print"))
        self.assert_the_command_gives_the_same_csv()

    def test_percentiles_of_a_file_outlast_a_reload(self) -> None:
        self.visit("percentiles")
        self.open_file("log.csv", "route,ms\nhome,10\nhome,20\nhome,90\ncart,300\ncart,500\n")
        expect(self.answer).to_contain_text("Distribution of 5 values")
        self.job.locator("[name='--by']").select_option(label="route")
        expect(self.figures_of("cart")).to_contain_text("400")

        self.page.reload()
        expect(self.job.locator(".file")).to_contain_text("log.csv")
        expect(self.figures_of("cart")).to_contain_text("400")

    def test_a_reload_and_the_back_button_keep_the_work(self) -> None:
        self.visit("power")
        self.cell("Town, line 2").fill("Zennor")
        self.page.get_by_role("link", name="Who pays whom").click()
        expect(self.answer).to_contain_text("Max pays Ida")
        self.page.reload()
        expect(self.answer).to_contain_text("Max pays Ida")

        self.page.go_back()
        expect(self.cell("Town, line 2")).to_have_value("Zennor")
        expect(self.figures_of("Zennor")).to_contain_text("50.99%")

    def test_work_stored_as_version_1_still_opens(self) -> None:
        # A blank page of the same origin fills the store before any script of ours has run.
        blank = '<link rel="icon" href="/icon.svg">'
        self.page.route(
            "**/blank", lambda route: route.fulfill(content_type="text/html", body=blank)
        )
        self.page.goto(f"{self.url}/blank")
        self.page.evaluate("work => localStorage.setItem('reckon.power', work)", WORK_OF_VERSION_1)
        self.page.evaluate(STORE_A_FILE_OF_VERSION_1)

        self.visit("power")
        expect(self.answer).to_contain_text("A motion needs 7 votes")
        expect(self.answer).to_contain_text("Shapley-Shubik")
        expect(self.figures_of("Ash")).to_contain_text("60.00%")
        expect(self.button("Remove: Lines left out: 4")).to_be_visible()
        self.button("Back to the earlier table").click()
        expect(self.answer).to_contain_text("A motion needs 8 votes")

        self.visit("percentiles")
        expect(self.answer).to_contain_text("737")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    PageTest.reckon = Path(sys.argv.pop(1)).resolve()
    unittest.main(verbosity=2)
