"""Assign each scan a title, date, edition and page, and select each issue's front page.

No module of this package opens a file.
"""

from backnumber.layout.readers.catalogue.front_pages import choose_front_pages
from backnumber.layout.readers.catalogue.records import CatalogueEntry, NamingOptions
from backnumber.layout.readers.catalogue.title_words import get_title_key

__all__ = ["CatalogueEntry", "NamingOptions", "choose_front_pages", "get_title_key"]
