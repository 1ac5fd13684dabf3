from backnumber.wordcount import schemas

from tasks.stages import StageTask

list_files = StageTask(schemas.LIST_FILES)
count_words = StageTask(schemas.COUNT_WORDS)
