from backnumber.align.readers.grouping import group_rows


def test_group_rows_spilled_items_keep_order():
    groups = {
        key: list(items) for key, items in group_rows(range(12_345), lambda number: str(number % 7))
    }
    assert groups == {str(key): list(range(key, 12_345, 7)) for key in range(7)}
