import pytest

from backnumber import evaluate_links


def test_shipped_model_on_training_links_reaches_minimum_f1(
    run_align_job, real_data_directory, tmp_path
):
    directory = real_data_directory / "align/wikinews"
    run_align_job(directory / "stories.jsonl", directory / "articles.jsonl", tmp_path)
    assert evaluate_links(tmp_path, directory / "links.csv")["f1"] >= 0.91


@pytest.mark.parametrize(
    ("papers", "min_share", "max_share"), [("articles", 0.25, 1), ("unrelated-articles", 0, 0.02)]
)
def test_align_real_day_links_only_to_related_papers(
    run_align_job, real_data_directory, tmp_path, papers, min_share, max_share
):
    directory = real_data_directory / "align/dense-day"
    result = run_align_job(directory / "stories.jsonl", directory / f"{papers}.jsonl", tmp_path)
    article_ids = result.links["article_id"]
    assert min_share <= 1 - article_ids.null_count / len(article_ids) <= max_share
