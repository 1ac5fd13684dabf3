"""Normalization and tokenization of text, in Japanese and in space-delimited languages."""
