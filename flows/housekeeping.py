"""The housekeeping flow."""

from typing import Annotated, Any

from prefect import State, flow
from prefect.states import Completed
from pydantic import Field

from backnumber.errors import BacknumberError
from backnumber.store import Store
from tasks.config import ConfigFile, find_config, read_store_settings
from tasks.maintenance import collect_store_garbage, verify_store
from tasks.states import handle_flow_errors


@flow(name="housekeeping", persist_result=False)
@handle_flow_errors
def housekeeping(
    heal: Annotated[bool, Field(description="Compute again what is missing or corrupt.")] = True,
    delete: Annotated[bool, Field(description="Delete the objects that are superseded.")] = True,
    config: ConfigFile = "",
) -> State[Any]:
    """Check every object of the store, repair it, and delete what it no longer needs."""
    lines = []
    for settings in read_store_settings(find_config(config)):
        Store(settings.out)  # refuses a wrong location in one line, where a task logs a traceback
        verification = verify_store(settings, heal and not settings.dry_run, return_state=True)
        result = verification.result()
        if result.damaged:
            hint = "Restore them from a backup" if heal else "Run this again with 'heal'"
            count = len(result.damaged)
            raise BacknumberError(f"{settings.out}: {count:,} files are corrupt. {hint}.")
        line = f"{settings.out}: checked {result.objects:,} objects, healed {len(result.healed):,}"
        if delete and not settings.dry_run:
            garbage = collect_store_garbage(settings, wait_for=[verification])
            line += f", deleted {garbage.deleted:,} ({garbage.bytes_freed / 1e6:,.1f} MB)"
        lines.append(f"{line}.")
    return Completed(message=" ".join(lines))
