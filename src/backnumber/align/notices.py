"""Lines on a store's time zones and waiting days, for a run's output, its log and `status`."""

import shlex
from collections.abc import Iterator
from datetime import timedelta, timezone

from backnumber.align import date_options
from backnumber.align.algorithms.zone_inference import collect_utc_days, list_offsets
from backnumber.align.stages.gather_days import list_waiting_days
from backnumber.align.stages.infer_time_zones import group_summaries, infer_source_zones
from backnumber.store import Manifest


def describe_time_zones(manifest: Manifest) -> Iterator[str]:
    store_options = date_options.load_store_options(manifest)
    sources = sorted(date_options.load_source_options(manifest).items())
    if "time_zone" not in store_options:
        for (_, source), options in sources:
            yield f"Time zone of {source}: {options.time_zone or 'auto'}."
    else:
        zone = (
            store_options["time_zone"] or "auto (each timestamp keeps the local day that it states)"
        )
        yield f"Time zone: {zone}."
    outdated = date_options.list_outdated_sources(manifest, store_options)
    for (kind, source), options in sources:
        if (kind, source) in outdated:
            yield (
                f"{source} could not be read again, and keeps the time zone "
                f"{options.time_zone or 'auto'}. The first run that reaches it re-dates it."
            )
    yield from _describe_utc_timestamps(manifest)


def describe_waiting_days(manifest: Manifest) -> Iterator[str]:
    for (kind, source), dates in sorted(list_waiting_days(manifest).items()):
        span = f"{len(dates):,} days, {dates[0]} to {dates[-1]}" if dates[1:] else dates[0]
        yield (
            f"Waiting: {kind} of {span}, read but not yet in the tables. "
            f"Run align with --{kind} {shlex.quote(source)} and without --from and --to."
        )


def _describe_utc_timestamps(manifest: Manifest) -> Iterator[str]:
    source_zones = infer_source_zones(manifest)
    for (kind, source), summaries in group_summaries(manifest).items():
        utc_days, zones = collect_utc_days(summaries), source_zones[kind, source]
        zone_days = {(zones[key], day) for key in utc_days.keys() & zones for day in utc_days[key]}
        offsets = {offset for zone, day in zone_days for offset in list_offsets(zone, day)}
        if offsets:
            names = ", ".join(str(timezone(timedelta(minutes=n))) for n in sorted(offsets))
            yield f"UTC timestamps in {source} were read as {names}, as other timestamps show."
        if utc_days.keys() - zones:
            yield (
                f"UTC timestamps in {source} with no evidence of a zone stayed in UTC. "
                "If their days are wrong, pass --time-zone."
            )
