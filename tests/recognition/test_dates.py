import pytest

from gritner.recognition.dates import DateRecogniser, find_dates, keep_dates_whole
from gritner.recognition.step import RecognitionStep, ResolutionStep
from gritner.tagger import Tagger


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("on [18 May 1840].", "1840-05-18"),
        ("[Feb. 19, 1790]", "1790-02-19"),
        ("[June 2d, 1880]", "1880-06-02"),
        ("this [14th day of Jan., A. D. 1880]", "1880-01-14"),
        (
            "the [twenty-first day of March, in the year one thousand eight hundred and forty-two]",
            "1842-03-21",
        ),
        ("[11 Feby 1731]", "1731-02-11"),
        ("[11 February 1731/2]", "1732-02-11"),
        ("[26th of Ja¬\nnuary, i8co]", "1800-01-26"),
        ("by the [15th of October] next", "--10-15"),
        ("im [Angust 1937]", "1937-08"),
        ("den [3ten Hornung 1798]", "1798-02-03"),
        ("am [5. März 1848]", "1848-03-05"),
        ("am [5.6.1848]", "1848-06-05"),
        ("le [1er août 1914]", "1914-08-01"),
        ("le [12 7bre 1788]", "1788-09-12"),
        ("le [18 brumaire an VIII]", "1799-11-09"),
        ("le [9 thermidor an II]", "1794-07-27"),
        ("le [11 frimaire an XIII]", "1804-12-02"),
        ("[2024-02-29]T10:00", "2024-02-29"),
        ("[12/25/1990]", "1990-12-25"),
        ("[5/6/1840]", "1840"),
        ("anno [MDCCXC]", "1790"),
        ("the war of [1914-18]", "1914/1918"),
        ("the [1840s]", "1840/1849"),
        ("au [XIXe siècle]", "1801/1900"),
        ("aus dem [16. Jahrhundert]", "1501/1600"),
        ("in the year [1199]", "1199"),
    ],
)
def test_a_date_is_found_whole(text, iso):
    [date] = find_dates(text.replace("[", "").replace("]", ""))
    assert (date.start, date.end, date.iso) == (text.index("["), text.index("]") - 1, iso)


@pytest.mark.parametrize(
    "text",
    [
        "We may march 20 miles in May.",
        "It cost £1850, or 1,850.50, or 1925 francs.",
        "No. 1847 left at 1830 GMT with 1500 men.",
        "Call 020 7946 1958 or 555-1987.",
        "On the first May morning, version 1.2.3 scored 3-1.",
        "It ended 31 February or 45/45/1990.",
    ],
)
def test_other_numbers_are_no_dates(text):
    assert find_dates(text) == []


def test_only_english_leaves_the_order_of_day_and_month_open():
    assert find_dates("5/6/1840", "fr")[0].iso == "1840-06-05"


def test_the_recogniser_marks_dates_in_their_sentences():
    steps = [keep_dates_whole, RecognitionStep(DateRecogniser()), ResolutionStep()]
    found = Tagger(steps)("Es regnete. Er kam am 3. Hornung 1798 an.\n\nSeit 1801 nicht mehr.").entities
    assert [(one.label, one.normalized) for one in found] == [("DATE", "1798-02-03"), ("DATE", "1801")]
    assert [one.text for one in found] == ["3. Hornung 1798", "1801"]
