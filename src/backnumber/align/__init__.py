"""The align job: each TV story linked to the article on the same event, or to none."""
