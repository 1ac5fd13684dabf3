import pytest

from backnumber.errors import InputError
from backnumber.overview.readers.records import Subject
from backnumber.overview.readers.subjects import parse_subject, read_subjects

EXPECTED = [Subject("Kelderay"), Subject("Orvel Island", ("Selchay", "鈴ノ島"))]


def read(text, name="subjects.txt", encoding="utf-8"):
    return read_subjects(name, text.encode(encoding))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "Kelderay\nOrvel Island | Selchay | 鈴ノ島"),
        ("a.txt", "Kelderay\nOrvel\xa0Island | Selchay | 鈴ノ島"),
        (
            "a.txt",
            "\ufeff# islands\r\n\r\nSubject\r\n Kelderay \r\nOrvel Island\tSelchay｜鈴ノ島|\r\n",
        ),
        ("a.txt", '"Kelderay"\r"Orvel Island | Selchay | 鈴ノ島"\r'),
        ("a.txt", "Kelderay\nOrvel Island|Selchay\nkelderay\nOrvel  island|鈴ノ島|selchay"),
        ("a.tsv", 'name\tother names\nKelderay\t\n"Orvel Island"\tSelchay\t鈴ノ島'),
        ("a.csv", "Kelderay,,\n,,\nOrvel Island, Selchay,鈴ノ島"),
        ("a.csv", "Isles,\n\nname,aliases\nKelderay\0,\nOrvel Island,Selchay,鈴ノ島"),
        ("a.CSV", "subject;aliases\nKelderay;\nOrvel Island;Selchay;鈴ノ島"),
        ("a.csv", "id,subject,別名,due\n1,Kelderay,,May\n2,Orvel Island,Selchay|鈴ノ島,June"),
    ],
)
def test_read_subjects_any_layout_gives_same_subjects(name, text):
    assert read(text, name) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-16", "cp932"])
def test_read_subjects_other_encodings_are_decoded(encoding):
    assert read("汐凪島\n鈴鳴島｜すずのしま\n", encoding=encoding)[1] == ("鈴鳴島", ("すずのしま",))


@pytest.mark.parametrize(
    "name", ["Washington, D.C.", "C#", '"Weird" Isle', "Mercury (planet)", "1984", "ＡＢＣ"]
)
def test_read_subjects_name_is_verbatim(name):
    assert read(f"{name}\n") == [parse_subject(name)] == [Subject(name)]


def test_read_subjects_csv_comma_needs_quotes():
    assert read('"Washington, D.C.",DC', "a.csv") == [Subject("Washington, D.C.", ("DC",))]
    assert parse_subject('"The ""Old"" Isle, North"').name == 'The "Old" Isle, North'


def test_read_subjects_header_below_first_line_is_subject():
    assert read("Kelderay\nName") == [Subject("Kelderay"), Subject("Name")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "", "a.txt names no subject"),
        ("a.txt", "subject\n# none yet", "a.txt names no subject"),
        ("a.txt", "Kelderay\n\n| Selchay", "a.txt, line 3: the subject has no name"),
        ("a.txt", "word " * 100, "line 1: a name is longer"),
        ("a.csv", 'Kelderay\n"Orvel', "line 2: a quotation mark"),
        ("a.xlsx", "PK\x03\x04", "a.xlsx is not a text file"),
    ],
)
def test_read_subjects_invalid_list_raises_with_line_and_cause(name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


@pytest.mark.parametrize("separator", ",;")
def test_read_subjects_multiline_cell_is_read(separator):
    text = 'name,aliases,note\nIron,"Fe\nFerrum","ask\nAnn"\nTin,,'.replace(",", separator)
    assert read(text, "a.csv") == [Subject("Iron", ("Fe", "Ferrum")), Subject("Tin")]


def test_read_subjects_stray_quote_loses_no_subjects():
    with pytest.raises(InputError, match="line 2: a quotation mark"):
        read('Tin\n"Iron\nVinyl 12"', "a.csv")


@pytest.mark.parametrize("space", "\x0c\x1c\u2003")
def test_read_subjects_whitespace_line_is_ignored(space):
    assert read(f"Iron\n{space}\n", "a.csv") == [Subject("Iron")]
