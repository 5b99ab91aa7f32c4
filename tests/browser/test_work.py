"""No click loses work, choices follow their rows and columns, and the example never mixes in."""

import json
import random

from page_case import PageCase
from playwright.sync_api import expect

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

# Likewise for version 2.
STORE_WORK_OF_VERSION_2 = """async () => {
  const opening = indexedDB.open("reckon-work", 1);
  opening.onupgradeneeded = () =>
    ["jobs", "files"].map((it) => opening.result.createObjectStore(it));
  await new Promise((done) => { opening.onsuccess = done; });
  const writing = opening.result.transaction(["jobs", "files"], "readwrite");
  const pick = {option: "--with", value: "Oak", names: ["Oak"], title: ""};
  const steps = [
    {rows: [["Party", "Seats"], ["Elm", "2"], ["Ash", "1"]], fileKey: null, settings: []},
    {rows: [], fileKey: "coalitions 1", settings: [pick]},
  ];
  writing.objectStore("jobs").put({version: 2, steps, at: 1, isCancelled: false}, "coalitions");
  const file = new File(["p,seats\\nOak,4\\nYew,5\\n"], "a.csv");
  writing.objectStore("files").put(file, "coalitions 1");
  await new Promise((done) => { writing.oncomplete = done; });
}"""

FILL_THE_STORAGE = """IDBObjectStore.prototype.put = function () { this.transaction.abort(); }; 0"""

BOARD = "Town\tVotes\nOak\t4\nPine\t3\nYew\t2\nElm\t1\n"
PARTIES = "Party\tSeats\nA/B\t40\nRed\t35\nBlue\t20\nGrey\t5\n"
CLAIMS = "Name,Loss,Limit\nAna,600.00,100.00\nBo,400.00,900.00\n"


class WorkTest(PageCase):
    def test_a_pasted_row_overwrites_only_itself(self) -> None:
        self.visit("power")
        self.paste(BOARD)
        self.paste("Fir\t9\n", "Town, line 3")
        expect(self.cell("Town, line 3")).to_have_value("Fir")
        expect(self.cell("Town, line 5")).to_have_value("Elm")

    def test_every_change_can_be_undone_and_redone_after_a_reload(self) -> None:
        self.visit("power")
        self.paste(BOARD)
        self.cell("Town, line 2").press_sequentially("ley")
        self.button("Remove line 3").click()
        self.open_file("new.csv", "Name,Votes\nZed,1\n")
        self.job.get_by_label("Two thirds").check()
        for label in ["Clear", "Example", "Clear"]:
            self.button(label).click()
        self.reload()

        for _ in range(3):
            self.button("Undo").click()
        expect(self.job.locator(".file")).to_contain_text("new.csv")
        expect(self.job.get_by_label("Two thirds")).to_be_checked()
        for _ in range(4):
            self.page.keyboard.press("Control+Z")
        expect(self.cell("Town, line 2")).to_have_value("Oak")
        expect(self.figures_of("Pine")).to_be_visible()
        self.page.keyboard.press("Control+Shift+Z")
        self.button("Redo").click()
        expect(self.cell("Town, line 3")).to_have_value("Yew")

    def test_work_that_cannot_be_saved_says_so(self) -> None:
        self.visit("power")
        self.page.evaluate(FILL_THE_STORAGE)
        self.paste(BOARD)
        expect(self.job.locator(".unsaved")).to_contain_text("not saved")
        self.page.reload()
        expect(self.job.locator(".unsaved")).to_contain_text("older work")

    def test_two_tabs_show_the_same_work(self) -> None:
        self.visit("power")
        other = self.context.new_page()
        other.goto(self.page.url)
        expect(other.locator("#power .answer pre")).to_be_visible()
        self.open_file("both.csv", "Name,Votes\nOak,4\nYew,2\n")
        expect(other.locator("#power .file")).to_contain_text("both.csv")
        other.get_by_label("Two thirds").check()
        expect(self.job.get_by_label("Two thirds")).to_be_checked()
        expect(self.job.locator(".file")).to_contain_text("both.csv")

    def test_a_cancelled_job_stays_cancelled(self) -> None:
        self.visit("power")
        numbers = random.Random(1)
        rows = [f"Holder {holder},{numbers.randrange(10**15)}\n" for holder in range(60)]
        self.open_file("holders.csv", "Name,Votes\n" + "".join(rows))
        self.button("Cancel").click()
        expect(self.answer).to_have_text("Cancelled.Try again")
        self.reload()
        expect(self.answer).to_have_text("Cancelled.Try again")
        self.button("Undo").click()
        expect(self.figures_of("Ashford")).to_be_visible()

    def open_blank_page(self) -> None:
        """It has the same origin, and so can fill the store before any script of ours has run."""
        blank = '<link rel="icon" href="/icon.svg">'
        self.page.route(
            "**/blank", lambda route: route.fulfill(content_type="text/html", body=blank)
        )
        self.page.goto(f"{self.url}/blank")

    def test_work_stored_as_version_1_opens_whole(self) -> None:
        self.open_blank_page()
        self.page.evaluate("work => localStorage.setItem('reckon.power', work)", WORK_OF_VERSION_1)
        self.page.evaluate(STORE_A_FILE_OF_VERSION_1)

        self.visit("power")
        expect(self.answer).to_contain_text("A motion needs 7")
        expect(self.answer).to_contain_text("Shapley-Shubik")
        expect(self.figures_of("Ash")).to_contain_text("60.00%")
        expect(self.button("Remove: Lines left out: 4")).to_be_visible()
        self.button("Undo").click()
        expect(self.answer).to_contain_text("A motion needs 8")

        self.visit("percentiles")
        self.field("--queries").fill("800")
        self.reload()
        expect(self.answer).to_contain_text("737")
        expect(self.answer).to_contain_text("66.67%")

    def test_work_stored_as_version_2_opens_whole(self) -> None:
        self.open_blank_page()
        self.page.evaluate(STORE_WORK_OF_VERSION_2)
        self.visit("coalitions")
        expect(self.job.get_by_role("checkbox", name="Oak")).to_be_checked()
        self.button("Undo").click()
        expect(self.cell("Party, line 2")).to_have_value("Elm")

    def test_picks_and_rules_follow_their_party(self) -> None:
        self.visit("coalitions")
        self.paste(PARTIES)
        self.job.get_by_role("checkbox", name="Red").check()
        self.cell("The party that refuses").select_option("Red")
        self.cell("The party that is refused").select_option("A/B")
        self.button("Add").click()
        self.cell("Seats, line 5").fill("6")
        self.cell("Party, line 3").fill("")
        self.cell("Party, line 3").press_sequentially("Blues")
        expect(self.button("Remove: Blues will not work with A/B")).to_be_visible()
        expect(self.answer).to_contain_text("Blues + Blue")
        expect(self.answer).not_to_contain_text("A/B + Blues")

        self.button("Remove line 3").click()
        expect(self.job.locator(".outdated").first).to_contain_text("Blues")
        self.button("Remove them").click()
        expect(self.answer).to_contain_text("Who can govern")

    def test_a_corrected_file_keeps_its_column_of_caps(self) -> None:
        self.visit("payment")
        self.open_file("claims.csv", CLAIMS)
        expect(self.answer).to_have_text("Enter the sum to divide.")
        expect(self.field("--cap-column")).not_to_contain_text("Claimant")
        self.field("--payment").fill("500.00")
        self.field("--cap-column").select_option("Limit")
        expect(self.figures_of("Ana")).to_contain_text("capped")
        self.open_file("claims 2.csv", CLAIMS.replace("100.00", "120.00"))
        expect(self.figures_of("Bo")).to_contain_text("380.00")

        self.open_file("claims 3.csv", CLAIMS.replace("Limit", "Most"))
        expect(self.job.get_by_role("alert").filter(has_text="Limit")).to_be_visible()
        expect(self.answer).not_to_contain_text("Ana")

    def test_filters_are_shown_and_a_title_stays_with_its_table(self) -> None:
        self.visit("power")
        self.paste(BOARD)
        self.set_folded("--title", "Old board")
        self.set_folded("--where", "Votes>1")
        expect(self.answer.locator("figure").first).to_contain_text("Only rows where Votes>1")
        self.paste(BOARD.replace("Oak", "Ash"))
        expect(self.figures_of("Ash")).to_be_visible()
        expect(self.answer).not_to_contain_text("Old board")
        expect(self.job.locator(".choices .setting")).to_have_text("Only rows where: Votes>1×")
        self.button("Use them again").click()
        expect(self.answer).to_contain_text("Old board")

    def test_a_changed_filter_takes_the_place_of_the_old_one(self) -> None:
        self.visit("percentiles")
        self.set_folded("--where", "Desk=Taxes")
        self.job.locator(".message.error input").fill("Desk=Permits")
        self.button("Change the filter").click()
        expect(self.job.locator(".setting")).to_have_text(["Only rows where: Desk=Permits×"])

    def test_the_example_goes_whole_at_the_first_paste(self) -> None:
        self.visit("percentiles")
        self.paste("".join(f"{mark}\n" for mark in range(51, 75)), "Minutes, line 2")
        expect(self.answer).to_contain_text("Of 24 values.")

        self.visit("power")
        self.paste("Place\tVotes\tPopulation\nOak\t3\t900\nYew\t1\t100\n", "Town, line 2")
        expect(self.answer).to_contain_text("3 of 4")
        expect(self.answer).not_to_contain_text("Holt")

    def test_a_cleared_table_takes_rows_under_its_header(self) -> None:
        self.visit("settle")
        self.button("Clear").click()
        expect(self.answer).to_contain_text("Type or paste")
        expect(self.job.locator(".message")).to_have_count(0)
        self.paste("Bus\tAna\t30.00\nCabin\tBo\t90.00\n", None)
        expect(self.answer).to_contain_text("Ana pays Bo 30.00.")

    def test_a_table_can_be_pasted_column_by_column(self) -> None:
        self.visit("power")
        self.paste("5\n4\n3\n", "Votes, line 2")
        self.paste("Place\nOak\nYew\nElm\n")
        self.paste("Inhabitants\n900\n500\n300\n", "Population, line 2")
        expect(self.cell("Inhabitants, line 4")).to_have_value("300")
        expect(self.cell("Votes, line 4")).to_have_value("3")
        expect(self.figures_of("Oak")).to_contain_text("900")
        expect(self.answer).not_to_contain_text("Holt")

    def test_a_pasted_header_may_have_a_year_or_an_empty_corner(self) -> None:
        self.visit("power")
        for header, cell in [("Town\t2020", "Header of column 1"), ("\tPeople", "Town, line 2")]:
            self.paste(f"{header}\tVotes\nOak\t400\t4\nYew\t300\t3\n", cell)
            expect(self.cell("Votes, line 2")).to_have_value("4")
            self.button("Undo").click()

    def test_a_column_chosen_by_number_does_not_follow_a_figure(self) -> None:
        self.visit("percentiles")
        self.paste("10\t2\n30\t4\n")
        self.field("--column").select_option("2")
        self.cell("Column 2, line 2").fill("1")
        expect(self.figures_of("50%")).to_contain_text("2.5")

    def test_a_named_join_of_version_1_keeps_its_parties(self) -> None:
        self.open_blank_page()
        work = json.loads(WORK_OF_VERSION_1)
        work["rows"] = [line.split("\t") for line in PARTIES.splitlines()]
        work["settings"] = [
            {"option": "--coalitions", "value": None},
            {"option": "--join", "value": "Union=Blue, Grey"},
        ]
        store = "work => localStorage.setItem('reckon.coalitions', work)"
        self.page.evaluate(store, json.dumps(work))
        self.visit("coalitions")
        self.cell("Party, line 5").fill("Silver")
        expect(self.job.locator(".setting")).to_have_text(["Blue and Silver count as Union×"])
        expect(self.job.get_by_role("checkbox", name="Union 25")).to_be_visible()

    def test_the_back_button_returns_to_the_work(self) -> None:
        self.visit("power")
        self.cell("Town, line 2").fill("Zennor")
        self.page.get_by_role("link", name="Who pays whom").click()
        expect(self.answer).to_contain_text("Max pays Ida")
        self.reload()
        self.page.go_back()
        expect(self.figures_of("Zennor")).to_contain_text("50.99%")
