"""An xlsx cell is the text that its user saw."""

import datetime
import io

import openpyxl
import pytest
from flips import picture_bytes
from openpyxl.drawing.image import Image

from seethink.files.workbooks import read_sheets


@pytest.fixture
def sheet():
    return openpyxl.Workbook().active


def saved_rows(sheet, folder):
    sheet.parent.save(folder / "q.xlsx")
    return read_sheets(folder / "q.xlsx", "q.xlsx")[sheet.title]


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [
        (2.5, "0", "2.5"),
        (1.005, "0.00", "1.005"),
        (1.5, "0.00", "1.50"),
        (0.125, "0%", "12.5%"),
        (7, "000", "007"),
        (1 / 3, "# ?/?", "1/3"),
        (-1.5, r"#\ ?/?", "-1 1/2"),
        (666.666, '"$"#,##0.00', "666.666"),
        (1500, "#,##0.00", "1500"),
        (datetime.time(3, 15), "h:mm", "3:15"),
        (datetime.time(15, 5), r"[$-409]h:mm\ AM/PM;@", "3:05 PM"),
        (datetime.timedelta(hours=25, minutes=1), "[h]:mm:ss", "25:01:00"),
        ("cat_x000D_\ndog", "General", "cat\ndog"),
    ],
)
def test_a_cell_is_read_as_shown_but_loses_no_digit(sheet, tmp_path, value, style, shown):
    sheet.cell(1, 1, value).number_format = style
    assert saved_rows(sheet, tmp_path) == [[shown]]


def test_a_merged_cell_serves_each_of_its_rows(sheet, tmp_path):
    sheet.append(["q", "1.png"])
    sheet.append(["r"])
    sheet.merge_cells("B1:B3")
    assert list(filter(any, saved_rows(sheet, tmp_path))) == [["q", "1.png"], ["r", "1.png"]]


def test_an_unsaved_formula_and_a_pasted_picture_are_not_lost_in_silence(sheet, tmp_path, capsys):
    sheet.append(["q", "=2x"])
    sheet.add_image(Image(io.BytesIO(picture_bytes("cat"))), "C1")

    assert saved_rows(sheet, tmp_path) == [["q", "=2x"]]
    warnings = capsys.readouterr().err
    assert "such as B1, have no saved value" in warnings and "1 pictures pasted into it are not read" in warnings
