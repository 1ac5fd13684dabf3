from backnumber.engine.ingest.batching import split_into_batches


def list_batches(listing):
    return list(split_into_batches(listing, lambda path: "", (".parquet",)))


def test_split_into_batches_new_table_changes_one_small_batch():
    months = [f"{year}-{month:02}" for year in range(2010, 2020) for month in range(1, 13)]
    listing = {f"newscasts/{month}-01.parquet": "48000:1" for month in months}
    before, after = (
        list_batches(listing),
        list_batches(listing | {"newscasts/2020-01-01.parquet": "4000:1"}),
    )
    assert max(map(len, before)) < 25
    assert sum(batch not in before for batch in after) == 1
