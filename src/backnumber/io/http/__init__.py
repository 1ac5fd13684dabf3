"""Requests to untrusted servers: the host policy, size and time limits, and rate limiting."""
