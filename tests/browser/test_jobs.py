"""Each job can be finished on the page, and its answer fits the screen."""

import io

import xlsxwriter
from page_case import PageCase
from playwright.sync_api import expect

CUT_OFF = """() => [...document.querySelectorAll("html, .answer .panel, .answer figure")]
  .filter((box) => box.scrollWidth > box.clientWidth + 1)
  .map((box) => box.outerHTML.slice(0, 300))"""


def workbook(rows: list[list[str | int]]) -> bytes:
    contents = io.BytesIO()
    with xlsxwriter.Workbook(contents) as book:
        sheet = book.add_worksheet()
        for line, row in enumerate(rows):
            sheet.write_row(line, 0, row)
    return contents.getvalue()


class JobsTest(PageCase):
    def test_power_follows_what_is_typed_and_text_stays_text(self) -> None:
        self.visit("power")
        expect(self.answer).to_contain_text("This example is made up")
        self.cell("Votes, line 2").fill("430")
        expect(self.figures_of("Ashford")).to_contain_text("100.00%")
        self.cell("Town, line 2").fill("<u>Ash</u>")
        expect(self.answer.locator("figure").first).to_contain_text("<u>Ash</u>")
        expect(self.job.locator("u")).to_have_count(0)
        self.assert_the_command_gives_the_same_csv("Figures as CSV")

    def test_downloads_need_no_request_and_are_safe_in_excel(self) -> None:
        self.visit("power")
        self.cell("Town, line 2").fill("=Zürich")
        expect(self.figures_of("=Zürich")).to_be_visible()
        self.context.set_offline(True)
        labels = ["Report to print", "Figures as CSV", "Save the table", "This chart"]
        files = dict(map(self.download, labels))
        endings = ["report.html", "figures.csv", "table.csv", "chart-1.svg"]
        self.assertEqual(list(files), [f"voting-power-{ending}" for ending in endings])
        for name in ["voting-power-figures.csv", "voting-power-table.csv"]:
            self.assertTrue(files[name].startswith("\ufeff"))
            self.assertIn("\n'=Zürich,", files[name])

    def test_a_question_shows_its_row_and_its_button_works(self) -> None:
        self.visit("power")
        self.cell("Votes, line 4").fill("many")
        error = self.job.locator(".message.error")
        expect(error).to_contain_text("Carrow")
        expect(error.locator("mark")).to_have_text("many")
        self.button("Leave this row out").click()
        expect(self.cell("Town, line 4")).to_have_value("Dunmere")
        expect(error).to_have_count(0)

    def test_a_new_board_starts_from_populations_and_a_chair(self) -> None:
        self.visit("power")
        self.paste("Town\tPopulation\nOak\t900\nYew\t800\nElm\t500\nFir\t450\nChair\t\n")
        self.button("It is a chair").click()
        self.cell("Town, line 6").fill("Mayor")
        expect(self.button("Remove: Votes changed: Mayor=1")).to_be_visible()
        self.field("--fairest-weights").check()
        self.field("--total-votes").fill("20")
        self.field("--votes-within").fill("40")
        expect(self.answer.locator("pre")).to_contain_text("--votes-within 40%")
        expect(self.button("Search for longer")).to_be_visible()
        self.answer.get_by_role("button", name="Edit the proposed").click()
        votes = [self.cell(f"Votes, line {line}").input_value() for line in range(2, 7)]
        self.assertEqual((sum(map(int, votes)), votes[-1]), (20, "1"))

    def test_a_dropped_workbook_can_be_corrected_and_keeps_its_joins(self) -> None:
        self.visit("coalitions")
        seats = {"Ash": 30, "Oak": 25, "Elm": 20, "Yew": 15, "Fir": 10}
        rows: list[list[str | int]] = [[name, count] for name, count in seats.items()]
        self.drop_file("result.xlsx", workbook([["Party", "Seats"], *rows]))
        for first, second in [("Ash", "Fir"), ("Elm", "Yew")]:
            expect(self.job.get_by_role("checkbox", name=second)).to_be_visible()
            self.cell("The first party to join").select_option(first)
            self.cell("The second party to join").select_option(second)
            self.button("Join", exact=True).click()
        expect(self.answer).to_contain_text("Ash/Fir + Elm/Yew")
        self.button("Edit as a table").click()
        self.cell("Seats, line 6").fill("11")
        expect(self.job.get_by_role("checkbox", name="Ash/Fir 41")).to_be_visible()
        self.button("Remove: Elm and Yew").click()
        expect(self.answer).to_contain_text("Ash/Fir + Yew")

    def test_the_csv_has_every_coalition(self) -> None:
        self.visit("coalitions")
        self.paste("Party\tSeats\n" + "".join(f"Party {at}\t1\n" for at in range(11)))
        expect(self.answer).to_contain_text("462")
        self.assertEqual(len(self.download("List as CSV")[1].splitlines()), 1 + 462)

    def test_a_ledger_takes_a_group_a_repayment_and_income(self) -> None:
        self.visit("settle")
        self.paste("Paid by\tAmount\nAna\t90.00\nBo\t30.00\n")
        self.field("--people").fill("Ana, Bo, Cy")
        expect(self.answer).to_contain_text("Cy pays Ana 40.00.")
        self.cell("Who paid back").fill("Cy")
        self.cell("Who was paid back").fill("Ana")
        self.cell("The sum paid back").fill("15.00")
        self.button("Add repayment").click()
        expect(self.answer).to_contain_text("Cy pays Ana 25.00.")
        self.cell("Who received income").fill("Bo")
        self.cell("The sum received").fill("30.00")
        self.button("Add income").click()
        expect(self.answer).to_contain_text("Bo pays Ana 30.00.")
        self.assertIn("Cy,15.00,30.00,-15.00", self.download("Balances as CSV")[1])
        self.assert_the_command_gives_the_same_csv("Transfers as CSV")

    def test_a_sum_with_two_readings_gets_a_button_for_each(self) -> None:
        self.visit("payment")
        self.field("--payment").fill("7.356")
        expect(self.button("7.356", exact=True)).to_be_visible()
        self.button("7,356", exact=True).click()
        expect(self.figures_of("Brandt")).to_contain_text("2,100.00")
        self.assert_the_command_gives_the_same_csv("Payouts as CSV")

    def test_a_pasted_number_with_two_readings_is_a_question(self) -> None:
        self.visit("payment")
        self.paste("Name\tAmount\nAna\t1,200\nBo\t3,600\n")
        self.field("--payment").fill("4.00")
        self.button("It is 1.200").click()
        expect(self.figures_of("Bo")).to_contain_text("3.6")
        self.assert_the_command_gives_the_same_csv("Payouts as CSV")

    def test_a_column_of_colours_is_shown_as_found(self) -> None:
        self.visit("coalitions")
        expect(self.field("--colour-column").locator(":checked")).to_have_text("Colour (found)")

    def test_a_long_name_leaves_room_for_the_seats_on_a_phone(self) -> None:
        self.page.set_viewport_size({"width": 390, "height": 800})
        self.visit("coalitions")
        self.cell("Party, line 2").fill("The party of the farmers, fishers and foresters")
        expect(self.cell("Seats, line 2")).to_be_in_viewport(ratio=0.9)

    def test_percentiles_and_a_limit_come_in_one_csv(self) -> None:
        self.visit("percentiles")
        self.drop_file("log.csv", b"latency_ms\n100\n200\n400\n900\n")
        self.field("--queries").fill("3 s")
        expect(self.job.locator(".message.error")).to_contain_text("different units")
        self.field("--queries").fill("300 ms")
        expect(self.answer.locator("pre")).to_contain_text("300ms")
        rows = self.download("Figures as CSV")[1].splitlines()
        self.assertEqual([rows[1], rows[3]], ["50%,300,,,,quantile", ",,300,2,0.5,count"])

    def test_each_pupil_gets_a_rank_by_name(self) -> None:
        self.visit("percentiles")
        self.paste("Pupil\tMark\nAna\t70\nBo\t\nCy\t90\n")
        self.field("--each").check()
        self.job.locator(".message.error").get_by_role("button", name="leave").first.click()
        expect(self.figures_of("Bo")).to_contain_text("absent")
        self.assertIn("\nCy,90,1,", self.download("Ranks as CSV")[1])

    def test_nothing_is_cut_off_on_a_desktop_or_a_phone(self) -> None:
        self.visit("power")
        self.job.get_by_label("Two thirds").check()
        self.field("--fairest-weights").check()
        self.field("--total-votes").fill("20")
        expect(self.answer.locator("pre")).to_contain_text("--total-votes 20")
        for job in ["power", "coalitions", "settle", "payment", "percentiles"]:
            self.visit(job)
            for width in [1280, 390]:
                self.page.set_viewport_size({"width": width, "height": 800})
                self.assertEqual(self.page.evaluate(CUT_OFF), [], f"{job} at {width}")

    def test_tab_leaves_the_grid_after_one_row(self) -> None:
        self.visit("percentiles")
        self.cell("Desk, line 2").focus()
        for _ in range(3):
            self.page.keyboard.press("Tab")
        expect(self.button("+ Row")).to_be_focused()
