"""The tasks of the align job."""

from backnumber.align import schemas
from tasks.stages import StageTask

list_files = StageTask(schemas.LIST_FILES)
read_files = StageTask(schemas.READ_FILES)
check_sources = StageTask(schemas.CHECK_SOURCES)
infer_time_zones = StageTask(schemas.INFER_TIME_ZONES)
replace_moved_sources = StageTask(schemas.REPLACE_MOVED_SOURCES)
order_corrections = StageTask(schemas.ORDER_CORRECTIONS)
gather_days = StageTask(schemas.GATHER_DAYS)
clear_pending_sources = StageTask(schemas.CLEAR_PENDING_SOURCES)
date_corrections = StageTask(schemas.DATE_CORRECTIONS)
link_stories = StageTask(schemas.LINK_STORIES)
