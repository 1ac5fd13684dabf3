import json
import uuid
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest

from archives import read_tables
from backnumber import InputError
from backnumber.synthetic import write_news_week, write_overview_set

ALIGN = '[align]\nnewscasts = "newscasts"\npapers = "papers"\n'


@pytest.fixture
def write_config(tmp_path):
    def write_file(text):
        (tmp_path / "backnumber.toml").write_text(f'out = "store"\n{text}')
        return str(tmp_path / "backnumber.toml")

    return write_file


@pytest.fixture
def late_runs(prefect_server, cluster, write_config, tmp_path):
    """The daily runs of 14 to 18 May 2024, at 06:00 in Tokyo, which no worker has started."""
    from prefect import get_client
    from prefect.client.schemas.actions import DeploymentScheduleCreate
    from prefect.client.schemas.filters import DeploymentFilter
    from prefect.client.schemas.schedules import RRuleSchedule

    from flows.scheduled import daily_align

    write_news_week(tmp_path)
    path = write_config(f'scheduler = "{cluster.address}"\n{ALIGN}[schedule]\nlook-back-days = 0')
    daily = RRuleSchedule(rrule="DTSTART:20240513T210000\nRRULE:FREQ=DAILY;COUNT=5")
    with get_client(sync_client=True) as client:
        id = client.create_deployment(
            client.create_flow(daily_align),
            uuid.uuid4().hex,
            parameters={"config": path},
            schedules=[DeploymentScheduleCreate(schedule=daily)],
        )
        client.request(
            "POST",
            "/deployments/{id}/schedule",
            path_params={"id": id},
            json={"start_time": "2024-05-01T00:00:00Z", "min_runs": 5},
        ).raise_for_status()
        runs = client.read_flow_runs(deployment_filter=DeploymentFilter(id={"any_": [id]}))
    assert len(runs) == 5
    return sorted(runs, key=lambda run: run.expected_start_time)


def start_run(run):
    from prefect.flow_engine import run_flow

    from flows.scheduled import daily_align

    return run_flow(daily_align, run, run.parameters, return_type="state")


def list_linked_days(store):
    return sorted({row["date"].day for row in read_tables(store)["stories"]})


@pytest.mark.parametrize(
    ("due", "zone", "expected"),
    [
        ("2026-12-30T18:00Z", "Asia/Tokyo", date(2026, 12, 17)),
        ("2026-12-31T03:00Z", "America/Chicago", date(2026, 12, 16)),
    ],
)
def test_get_look_back_start_due_in_utc_counts_from_local_day(due, zone, expected):
    from tasks.schedule import get_look_back_start

    assert get_look_back_start(datetime.fromisoformat(due), zone, 14) == expected


def test_daily_align_after_downtime_runs_only_newest_and_covers_skipped_days(late_runs, tmp_path):
    assert [start_run(run).name for run in late_runs[:2]] == ["Skipped"] * 2
    assert not (tmp_path / "store").exists()
    assert start_run(late_runs[4]).name == "Completed"
    assert list_linked_days(tmp_path / "store") == [13, 14, 15, 16, 17, 18, 19]
    assert start_run(late_runs[3]).name == "Skipped"


def test_daily_align_old_delivery_is_linked_and_listed(
    prefect_server, cluster, write_config, tmp_path
):
    from prefect import get_client
    from prefect.client.schemas.filters import ArtifactFilter

    from flows.scheduled import daily_align

    def write_delivery(day):
        for name, heading in (("newscasts", "title"), ("papers", "headline")):
            (tmp_path / name).mkdir(exist_ok=True)
            table = f"id,date,{heading}\n1,{day},北浜信金が破綻\n"
            (tmp_path / name / f"{day}.csv").write_text(table, "utf-8")

    path = write_config(f'scheduler = "{cluster.address}"\n{ALIGN}[schedule]\nlook-back-days = 5')
    recent, old, late = (date.today() - timedelta(age) for age in (2, 10, 400))
    write_delivery(recent)
    write_delivery(old)
    daily_align(path)
    write_delivery(late)
    state = daily_align(path, return_state=True)

    assert sorted(row["date"] for row in read_tables(tmp_path / "store")["links"]) == [
        late,
        old,
        recent,
    ]
    artifact_filter = ArtifactFilter(
        flow_run_id={"any_": [state.state_details.flow_run_id]}, key={"any_": ["align-days"]}
    )
    with get_client(sync_client=True) as client:
        (artifact,) = client.read_artifacts(artifact_filter=artifact_filter)
    artifact_rows = [(row["day"], row["updated"]) for row in json.loads(artifact.data)]
    assert artifact_rows == [(str(late), "yes"), (str(recent), "")]


@pytest.mark.parametrize("line", ["", 'time-zone = "auto"'])
def test_read_plan_without_zone_schedules_in_tokyo(write_config, line):
    from deployments.plan import read_plan

    assert read_plan(write_config(ALIGN + line))["time_zone"] == "Asia/Tokyo"


def test_skip_if_superseded_cancelled_successor_or_manual_run_returns_none(late_runs):
    from prefect import get_client
    from prefect.states import Cancelled

    from tasks.schedule import skip_if_superseded

    with get_client(sync_client=True) as client:
        client.set_flow_run_state(late_runs[4].id, Cancelled(), force=True)
    assert skip_if_superseded(late_runs[3]) is None
    assert skip_if_superseded(late_runs[2].model_copy(update={"auto_scheduled": False})) is None


def test_overview_batch_examples_and_subjects_trains_then_writes(
    prefect_server, cluster, write_config, tmp_path
):
    from flows.scheduled import overview_batch

    write_overview_set(tmp_path)
    table = 'examples = "examples"\nsources = "sources.jsonl"\nsubjects = "subjects.txt"'
    path = write_config(f'scheduler = "{cluster.address}"\n[overview]\n{table}')
    assert overview_batch(path, return_state=True).name == "Completed"
    assert read_tables(tmp_path / "store")["excerpts"]


def test_read_plan_config_file_schedules_configured_jobs_and_sets_form_defaults(
    write_config, tmp_path
):
    from deployments.plan import read_plan

    text = f'{ALIGN}time-zone = "Europe/Zurich"\n[layout]\nfrom = 1921\n[schedule]\nlayout = "off"'
    plan = read_plan(write_config(text))
    assert [plan[job]["active"] for job in ("align", "layout", "overview")] == [True, False, False]
    assert plan["time_zone"] == "Europe/Zurich"
    assert plan["forms"]["layout"] == {"out": str(tmp_path / "store"), "from_date": "1921"}


def test_read_plan_without_config_file_schedules_nothing(monkeypatch, tmp_path):
    from deployments.plan import read_plan

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BACKNUMBER_CONFIG", raising=False)
    assert not any(read_plan()[job]["active"] for job in ("align", "layout", "overview"))


def test_read_plan_example_file_schedules_every_job_at_default_time():
    from deployments.plan import read_plan
    from tasks.config import Schedule, read_schedule

    example = str(Path(__file__).parents[1] / "deployments/backnumber.example.toml")
    assert all(read_plan(example)[job]["active"] for job in ("align", "layout", "overview"))
    assert read_schedule(example) == Schedule()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[schedule]\nalign = "daily"', r"align in \[schedule\]: write a cron line"),
        ("[schedule]\nlook-back-days = -1", "look-back-days .* greater than or equal to 0"),
        ("[schedule]\nlookback = 3", "no such setting; there are .*look-back-days"),
        (f'{ALIGN}time-zone = "Tokyo"', "'Tokyo' is no time zone"),
        ("[layout]", r"'scans' in \[layout\] is missing"),
        ("[overview]", "needs at least one of 'examples', 'subjects'"),
    ],
)
def test_read_plan_invalid_config_raises_input_error(write_config, text, cause):
    from deployments.plan import read_plan

    with pytest.raises(InputError, match=cause):
        read_plan(write_config(text))
