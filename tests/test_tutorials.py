"""The tutorials run, and show what really comes back. `python -m tools.tutorials` refreshes them."""

import pytest

from tools.tutorials.page import PART, TUTORIALS, agree, requoted, shortened, unchecked_figures
from tools.tutorials.reader import reading

each_tutorial = pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.stem)


@pytest.mark.slow
@pytest.mark.xdist_group("tutorials")  # so that they share a feature cache
@each_tutorial
def test_a_reader_gets_what_the_page_shows(page, data, tmp_path):
    text = page.read_text("utf-8")
    with reading(tmp_path, data) as reader:
        real = reader.follow(text)
    for shown, got in zip(PART.finditer(text), PART.finditer(real), strict=True):
        assert agree(shown[0], got[0]), f"The page has\n{shown[0]}\nbut a reader gets\n{got[0]}"


@pytest.mark.slow
def test_each_picture_can_be_taken_again():
    from tools.tutorials.pictures import FOLDER, SUBJECTS

    shown = {part["picture"] for page in TUTORIALS for part in PART.finditer(page.read_text("utf-8"))}
    assert shown - {None} == set(SUBJECTS) == {file.stem for file in FOLDER.iterdir()}


@each_tutorial
def test_each_figure_in_the_prose_is_quoted_from_an_output(page):
    assert unchecked_figures(page.read_text("utf-8")) == []


def test_a_wrong_or_unquoted_figure_is_caught():
    page = "```text\nauto 0.85 (0.72 to 0.93)\n```\nIt is **0.85 (0.72\nto 0.93)**, not **0.8** or 0.91."
    assert unchecked_figures(page) == ["0.8", "0.91"]
    assert agree("AUC  0.85 of 81", "AUC 0.86 of 81")
    assert not any(
        agree("AUC 0.85 of 81", other) for other in ("AUC 0.87 of 81", "AUC 0.85 of 80", "ICC 0.85 of 81")
    )


def test_a_refresh_keeps_to_the_same_rows():
    old, output = (
        "auto 0.85 (0.72)\n...\nage 0.85 (0.68)\n",
        "auto 0.84 (0.71)\nsex 0.85 (0.68)\nage 0.86 (0.69)\n",
    )
    new = shortened(output, like=old)
    assert new == "auto 0.84 (0.71)\n...\nage 0.86 (0.69)\n"
    assert requoted("0.85 (0.68)", old, new) == "0.86 (0.69)"
