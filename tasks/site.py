"""The tasks that build the site and publish it."""

from backnumber.engine.recovery import PUBLISH_FILES
from backnumber.site import schemas
from tasks.stages import StageTask

render_titles = StageTask(schemas.RENDER_TITLES)
render_comparison = StageTask(schemas.RENDER_COMPARISON)
render_days = StageTask(schemas.RENDER_DAYS)
render_years = StageTask(schemas.RENDER_YEARS)
render_articles = StageTask(schemas.RENDER_ARTICLES)
extract_article_texts = StageTask(schemas.EXTRACT_ARTICLE_TEXTS)
build_search_index = StageTask(schemas.BUILD_SEARCH_INDEX)
list_unreadable = StageTask(schemas.LIST_UNREADABLE)
render_sections = StageTask(schemas.RENDER_SECTIONS)
render_home = StageTask(schemas.RENDER_HOME)
publish_files = StageTask(PUBLISH_FILES)
