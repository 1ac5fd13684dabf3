"""The pages of the overview job."""
