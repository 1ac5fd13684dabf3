"""Readers of newscasts, newspapers and corrections."""
