"""Full-text search of a store, from Python and from a static page.

Text is stored in blocks: a day's stories and articles, or a group of overviews. Each block has a
Bloom filter (the object "sieve"), so a search reads only the blocks that might match.
"""
