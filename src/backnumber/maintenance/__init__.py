"""Commands that verify, repair, rebuild and garbage-collect a store."""
