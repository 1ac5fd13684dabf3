from backnumber.overview.report import print_result
from backnumber.overview.stages.training import MAX_TRAINING_EXAMPLES
from overviews import write_rows


def test_train_above_example_limit_reports_omissions_by_file(run_train_job, tmp_path, capsys):
    (examples := tmp_path / "examples").mkdir()
    sections = [{"heading": "History", "text": "It was settled."}]
    for name, count in (("a", MAX_TRAINING_EXAMPLES), ("b", 500)):
        rows = [{"title": f"{name}{index}", "sections": sections} for index in range(count)]
        write_rows(examples / f"{name}.jsonl", rows)
    result = run_train_job(examples, None, out=tmp_path / "store", method="paper", model="isles")
    omitted = {path: count for path, count, _ in result.omitted_examples["largest"]}
    assert (sum(omitted.values()), len(omitted)) == (500, 2)
    reasons = {
        row["path"]: row["reason"]
        for row in result.inputs.to_pylist()
        if row["status"] == "partial"
    }
    assert result.inputs["status"].to_pylist() == ["partial", "partial"]
    assert result.unreadable == 0
    print_result(result)
    output = capsys.readouterr().out
    for path, count in omitted.items():
        assert f"model 'isles' left out {count} of the" in reasons[path]
        assert f"{path}: {count} of" in output

    (examples / "b.jsonl").unlink()
    result = run_train_job(
        examples, None, out=tmp_path / "store", method="paper", model="isles", allow_removals=True
    )
    assert result.inputs["status"].to_pylist() == ["used"]
