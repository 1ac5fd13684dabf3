import pytest

from backnumber.errors import InputError
from backnumber.layout.readers.catalogue.patterns import PathPattern, parse_date_fields


@pytest.mark.parametrize(
    ("template", "path", "expected"),
    [
        ("{title}/{day}.{month}.{year}_{page}.*", "/a/Post/4.3.1921_02.tif", ("Post", "02")),
        ("{title}_{date}_{page}", "Daily_Post_1921-03-04_2.jpg", ("Daily_Post", "2")),
        ("{date}_{title}.*", "x/4 March 1921_St. Ives Times.JPG", ("St. Ives Times", None)),
        ("{title}/{date}/*{page}.*", "/a/Post/1921/03/04/scan12.jp2", ("Post", "12")),
        ("{month}{day}{year}.*", "post 03041921.png", (None, None)),
        ("{year}\\{month}\\*-{day}.*", "1921/Mar/a-b-04.png", (None, None)),
    ],
)
def test_path_pattern_with_matching_path_end_returns_fields(template, path, expected):
    fields = PathPattern(template).match(path)
    assert parse_date_fields(fields)[1:4] == (1921, 3, 4)
    assert (fields.get("title"), fields.get("page")) == expected


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{name}_{date}", "unknown field"),
        ("{title_{date}", "unmatched brace"),
        ("*.jpg", "no field"),
        ("{year}-{day}", "without {month}"),
        ("{reel}{reel}{date}", "repeats"),
    ],
)
def test_path_pattern_with_invalid_template_raises_with_cause(template, cause):
    with pytest.raises(InputError, match=cause):
        PathPattern(template)


def test_path_pattern_with_many_wildcards_does_not_backtrack():
    assert PathPattern("*a" * 40 + "{year}").match("a" * 250 + ".jpg") is None
