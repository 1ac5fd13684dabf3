"""The overview job: sectioned articles, assembled from sources, with every passage cited."""
