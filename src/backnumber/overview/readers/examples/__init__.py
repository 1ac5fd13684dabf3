"""Parsers of example articles: JSON, Markdown, HTML, wikitext and MediaWiki exports."""
