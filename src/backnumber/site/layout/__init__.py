"""The pages of the layout job."""
