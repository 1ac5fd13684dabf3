from pydantic import Field

from backnumber.engine.settings import JobSettings, Location


class WordCountSettings(JobSettings):
    """Count the words of text files."""

    job = "wordcount"
    source_fields = positional_fields = ("texts",)

    texts: Location = Field(description="Directory of text files.")


SETTINGS_MODELS = (WordCountSettings,)
