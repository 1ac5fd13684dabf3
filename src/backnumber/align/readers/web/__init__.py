"""Saved news pages and WARC files to articles, with no rules for single sites."""
