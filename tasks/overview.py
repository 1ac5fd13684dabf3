"""The tasks of the overview job."""

from backnumber.overview import schemas
from tasks.stages import StageTask

list_files = StageTask(schemas.LIST_FILES)
read_documents = StageTask(schemas.READ_DOCUMENTS)
record_requests = StageTask(schemas.RECORD_REQUESTS)
refresh_documents = StageTask(schemas.REFRESH_DOCUMENTS)
list_own_news = StageTask(schemas.LIST_OWN_NEWS)
build_index = StageTask(schemas.BUILD_INDEX)
learn_template = StageTask(schemas.LEARN_TEMPLATE)
extract_samples = StageTask(schemas.EXTRACT_SAMPLES)
train_ranker = StageTask(schemas.TRAIN_RANKER)
list_omissions = StageTask(schemas.LIST_OMISSIONS)
report_examples = StageTask(schemas.REPORT_EXAMPLES)
write_template_file = StageTask(schemas.WRITE_TEMPLATE_FILE)
learn_topics = StageTask(schemas.LEARN_TOPICS)
search_web = StageTask(schemas.SEARCH_WEB)
retrieve_sources = StageTask(schemas.RETRIEVE_SOURCES)
write_articles = StageTask(schemas.WRITE_ARTICLES)
gather_articles = StageTask(schemas.GATHER_ARTICLES)
