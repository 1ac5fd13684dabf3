"""The tasks of the layout job."""

from backnumber.layout import schemas
from tasks.stages import StageTask

build_catalogue = StageTask(schemas.BUILD_CATALOGUE)
decode_scans = StageTask(schemas.DECODE_SCANS)
compute_means = StageTask(schemas.COMPUTE_MEANS)
gather_pages = StageTask(schemas.GATHER_PAGES)
fit_eigenpages = StageTask(schemas.FIT_EIGENPAGES)
detect_eras = StageTask(schemas.DETECT_ERAS)
compute_era_means = StageTask(schemas.COMPUTE_ERA_MEANS)
detect_outliers = StageTask(schemas.DETECT_OUTLIERS)
